// The source of a report, which holds all its answers. explorer/server.js asks a server the same questions.

import { unpack } from "report/arrays.js";

export function embeddedSource(views) {
  const cards = new Map(views.cards.map((card) => [card.row, card]));
  const textOf = (card) => [card.title, ...card.cells.map(([, text]) => text)].join("\n").toLowerCase();
  return {
    colourNames: views.colourNames,
    hasTimeline: views.timeline !== null,
    cards: (rows) => rows.map((row) => cards.get(row)),
    colouring: (position) => ({
      ...views.colourings[position],
      groups: unpack(views.colourings[position].groups),
    }),
    table: (count) => views.tables[count],
    timeline: () => views.timeline,
    search(query) {
      const words = query.toLowerCase().split(/\s+/);
      const matches = views.cards.filter((card) => words.every((word) => textOf(card).includes(word)));
      return matches.map((card) => card.row);
    },
  };
}
