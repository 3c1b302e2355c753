// Numbers and names as the page writes them.

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** Start with a capital, unless the first word is plainly a column's name, such as x0 or child_mort. */
export const capital = (text) => text.replace(/^\p{Ll}(?=\p{Ll}*( |$))/u, (letter) => letter.toUpperCase());

export const nameOf = (cluster) => cluster.name ?? `Cluster ${cluster.number}`;

/** Return a cluster's name with the number that the files know it by. */
export const titleOf = (cluster) => (cluster.name ? `${cluster.number}: ${cluster.name}` : nameOf(cluster));
