// Long arrays: reading them, and picking positions from them.

const TYPES = { uint8: Uint8Array, int16: Int16Array, int32: Int32Array, float32: Float32Array };

export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Read what `packed` in views/packing.py wrote. */
export const unpack = ({ type, bytes }) => new TYPES[type](bytesOf(bytes).buffer);

/** Return the positions below `length` that pass a test. */
export function where(length, test) {
  const found = [];
  for (let at = 0; at < length; at++) if (test(at)) found.push(at);
  return found;
}

/** Return a value's position in a rising array, or -1. */
export function positionIn(rising, value) {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rising[middle] < value) low = middle + 1;
    else high = middle;
  }
  return rising[low] === value ? low : -1;
}

/** Return at most `count` of the values, from all along them. */
export function spread(values, count) {
  const step = Math.max(values.length / count, 1);
  return Array.from({ length: Math.min(values.length, count) }, (_, at) => values[Math.floor(at * step)]);
}
