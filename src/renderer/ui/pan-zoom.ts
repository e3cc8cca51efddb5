import { select, type Selection } from 'd3-selection';
import { zoom, zoomIdentity, type D3ZoomEvent, type ZoomTransform } from 'd3-zoom';
import { shallowRef, watch, type Ref } from 'vue';

/** In CSS pixels from the element's top left corner. */
export interface Rectangle {
  left: number;
  top: number;
  width: number;
  height: number;
}

interface PanZoomOptions {
  maxScale: number;
  /** The part of the element that shows the content. It must be reactive. */
  getViewport(): Rectangle;
  /** The content's bounds at scale 1, beyond which it cannot be panned. By default the viewport. */
  getContent?(): Rectangle;
  /** Whether a `wheel`, `mousedown` or `touchstart` event starts a gesture. */
  filter(event: MouseEvent | TouchEvent): boolean;
  /** The natural logarithm of the zoom factor for each pixel of scrolling. */
  getWheelRate(event: WheelEvent): number;
}

export interface PanZoom {
  /** From pixels at scale 1 to pixels as shown. */
  transform: Readonly<Ref<ZoomTransform>>;
  /** `anchor`, in the element's pixels, stays fixed. By default it is the viewport's center. */
  zoomBy(factor: number, anchor?: [x: number, y: number]): void;
  /** Moves the content right and down, in pixels as shown. */
  panBy(x: number, y: number): void;
  resetZoom(): void;
}

type Extent = [[number, number], [number, number]];

function toExtent({ left, top, width, height }: Rectangle): Extent {
  return [
    [left, top],
    [left + width, top + height],
  ];
}

/** Pans and zooms by wheel, drag and pinch. A resize keeps the same part of the content in view. */
export function usePanZoom(
  element: Readonly<Ref<HTMLElement | null>>,
  { maxScale, getViewport, getContent = getViewport, filter, getWheelRate }: PanZoomOptions,
): PanZoom {
  const transform = shallowRef(zoomIdentity);
  const behavior = zoom<HTMLElement, unknown>();
  const constrainTransform = behavior.constrain();
  behavior
    .scaleExtent([1, maxScale])
    .extent(() => toExtent(getViewport()))
    .constrain((proposedTransform, extent) =>
      constrainTransform(proposedTransform, extent, toExtent(getContent())),
    )
    .filter(filter)
    .wheelDelta((event) => -event.deltaY * getWheelRate(event) * Math.LOG2E)
    .on('zoom', (event: D3ZoomEvent<HTMLElement, unknown>) => (transform.value = event.transform));

  const selectElement = (): Selection<HTMLElement, unknown, null, undefined> =>
    select(element.value as HTMLElement);
  const resetZoom = (): void => behavior.transform(selectElement(), zoomIdentity);

  watch(element, () => {
    // At the scale limits d3-zoom leaves the wheel to scroll or zoom the page.
    selectElement()
      .on('wheel.prevent', (event: Event) => event.preventDefault(), { passive: false })
      .call(behavior)
      .on('dblclick.zoom', null);
  });
  watch(getViewport, (viewport, previousViewport) => {
    if (transform.value.k === 1 || previousViewport.width <= 0 || previousViewport.height <= 0)
      return resetZoom();
    const [x, y] = transform.value.invert([previousViewport.left, previousViewport.top]);
    behavior.translateTo(
      selectElement(),
      viewport.left + ((x - previousViewport.left) / previousViewport.width) * viewport.width,
      viewport.top + ((y - previousViewport.top) / previousViewport.height) * viewport.height,
      [viewport.left, viewport.top],
    );
  });

  return {
    transform,
    zoomBy: (factor, anchor) => behavior.scaleBy(selectElement(), factor, anchor),
    panBy(x, y) {
      const { k } = transform.value;
      behavior.translateBy(selectElement(), x / k, y / k);
    },
    resetZoom,
  };
}
