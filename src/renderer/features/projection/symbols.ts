/** The appearance of one group's points. */
export interface MapSymbol {
  /** The name of a design token. */
  color: string;
  /** An SVG path of radius about 1, around the origin. */
  shape: string;
  scale: number;
}

const DISC = 'M-1 0A1 1 0 1 0 1 0A1 1 0 1 0-1 0';
const TRIANGLE = 'M0-1.3L1.25 .95H-1.25Z';
const SQUARE = 'M-.88-.88H.88V.88H-.88Z';
const DIAMOND = 'M0-1.3L1.1 0 0 1.3-1.1 0Z';
const PLUS = 'M-.4-1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4Z';
const CROSS = 'M0-.4L.7-1.1 1.1-.7 .4 0 1.1 .7 .7 1.1 0 .4-.7 1.1-1.1 .7-.4 0-1.1-.7-.7-1.1Z';

const SHAPES = [DISC, TRIANGLE, SQUARE, DIAMOND, PLUS];
const COLOR_COUNT = 10;

export const DISTINCT_SYMBOL_COUNT = COLOR_COUNT * SHAPES.length;
export const UNKNOWN_SYMBOL: MapSymbol = { color: 'line-strong', shape: DISC, scale: 0.85 };
export const PLAIN_SYMBOL: MapSymbol = { color: 'text-muted', shape: DISC, scale: 1 };
export const OUTCOME_SYMBOLS: MapSymbol[] = [
  { color: 'heat-right', shape: DISC, scale: 0.85 },
  { color: 'error', shape: CROSS, scale: 2 },
];

/**
 * Returns a class's symbol. Adjacent codes differ in both color and shape, and symbols repeat only
 * after `DISTINCT_SYMBOL_COUNT` codes.
 */
export function getClassSymbol(code: number): MapSymbol {
  const shape = SHAPES[(code + Math.floor(code / COLOR_COUNT)) % SHAPES.length];
  return { color: `class-${code % COLOR_COUNT}`, shape, scale: 1 };
}
