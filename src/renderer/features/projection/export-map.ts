import { drawMap, truncateText, type MapRenderState } from './draw-map';
import { DISTINCT_SYMBOL_COUNT } from './symbols';

const PIXEL_RATIO = 2;
const MARGIN = 16;
const LEGEND_ENTRY_SIZE = { width: 130, height: 20 };

/** Renders the current view of the map to a new canvas, with the legend and `caption` below. */
export function renderMapExport(
  state: MapRenderState,
  size: { width: number; height: number },
  caption: string,
): HTMLCanvasElement {
  const { scene, getToken } = state;
  const mapContext = createCanvasContext(size.width, size.height);
  drawMap(mapContext, state, PIXEL_RATIO);

  const entries = scene.groups.slice(0, DISTINCT_SYMBOL_COUNT);
  const columnCount = Math.max(1, Math.floor(size.width / LEGEND_ENTRY_SIZE.width));
  const top = size.height + 2 * MARGIN;
  const bottom = top + Math.ceil(entries.length / columnCount) * LEGEND_ENTRY_SIZE.height;
  const context = createCanvasContext(size.width + 2 * MARGIN, bottom + LEGEND_ENTRY_SIZE.height);
  context.drawImage(mapContext.canvas, MARGIN * PIXEL_RATIO, MARGIN * PIXEL_RATIO);
  context.scale(PIXEL_RATIO, PIXEL_RATIO);
  context.font = `12px ${getToken('font')}`;
  context.textBaseline = 'middle';
  entries.forEach(({ name, symbol }, index) => {
    context.save();
    context.translate(
      MARGIN + 6 + (index % columnCount) * LEGEND_ENTRY_SIZE.width,
      top + Math.floor(index / columnCount) * LEGEND_ENTRY_SIZE.height,
    );
    context.fillStyle = getToken('text');
    context.fillText(truncateText(context, name, LEGEND_ENTRY_SIZE.width - 24), 11, 0);
    context.scale(4.5, 4.5);
    context.fillStyle = getToken(symbol.color);
    context.fill(new Path2D(symbol.shape));
    context.restore();
  });
  context.fillStyle = getToken('text-muted');
  context.fillText(caption, MARGIN, bottom, size.width);
  return context.canvas;
}

function createCanvasContext(width: number, height: number): CanvasRenderingContext2D {
  const size = { width: width * PIXEL_RATIO, height: height * PIXEL_RATIO };
  return Object.assign(document.createElement('canvas'), size).getContext(
    '2d',
  ) as CanvasRenderingContext2D;
}
