import type { RunSubsetFilter } from '@core/query/run-subsets';
import type { Slice } from '@core/analysis/slices/discovery';
import type { Filter } from '@core/query/query';
import { inject, provide, type InjectionKey, type WritableComputedRef } from 'vue';

type GalleryFilters = WritableComputedRef<Filter[]>;

const GALLERY_FILTERS_KEY: InjectionKey<GalleryFilters> = Symbol('showing');

export const MISCLASSIFIED_FILTER: Filter = { kind: 'outcome', outcome: 'wrong' };

export function provideGalleryFilters(filters: GalleryFilters): void {
  provide(GALLERY_FILTERS_KEY, filters);
}

/** Injects the filters of the screen's gallery, which any metric or chart on the screen may set. */
export function useGalleryFilters(): GalleryFilters {
  return inject(GALLERY_FILTERS_KEY) as GalleryFilters;
}

export function createSubsetFilter(title: string, subset: RunSubsetFilter): Filter {
  return { kind: 'part', title, part: subset };
}

export function areFiltersEqual(leftFilters: Filter[], rightFilters: Filter[]): boolean {
  return JSON.stringify(leftFilters) === JSON.stringify(rightFilters);
}

export function createSliceFilter({ dimension, name, values }: Slice): Filter {
  return createSubsetFilter(`${dimension} ${name}`, { kind: 'slice', dimension, values });
}
