import { LRUCache } from 'lru-cache';

/**
 * What invalidates a cache. `project`: nothing, while the project is open. `scan`: a new scan
 * revision. `items`: also an edit that can change the item table. `labels`: also any other edit.
 */
export type CacheScope = 'project' | 'scan' | 'items' | 'labels';

/** Declares one cache. The object holds no state: each project has its own entries for it. */
export interface CacheDefinition<Value extends object> {
  scope: CacheScope;
  maxEntryCount: number;
  /** Never set. It carries the type of the cached values. */
  valueType?: Value;
}

/** Values derived from one project, which are discarded when the revision of their scope changes. */
export class ProjectCache {
  private readonly stores = new Map<
    CacheDefinition<object>,
    { revision: string; entries: LRUCache<string, object> }
  >();

  constructor(private readonly getRevision: (scope: CacheScope) => string) {}

  /**
   * Returns the entries of the current revision. Asynchronous work calls this before it starts, so
   * that its result is never stored under a later revision.
   */
  getEntries<Value extends object>(definition: CacheDefinition<Value>): LRUCache<string, Value> {
    const revision = this.getRevision(definition.scope);
    let store = this.stores.get(definition);
    if (store?.revision !== revision) {
      store = { revision, entries: new LRUCache({ max: definition.maxEntryCount }) };
      this.stores.set(definition, store);
    }
    return store.entries as unknown as LRUCache<string, Value>;
  }

  getOrCompute<Value extends object>(
    definition: CacheDefinition<Value>,
    key: string,
    computeValue: () => Value,
  ): Value {
    const entries = this.getEntries(definition);
    const value = entries.get(key) ?? computeValue();
    entries.set(key, value);
    return value;
  }
}
