import { MISSING, type CategoricalColumn } from '../data/categorical-column';
import {
  getExistingKeys,
  type ItemTable,
  type LabelBatch,
  type LabelLog,
} from '../data/item-table';
import { getCodeCount, filterIndices, gatherValues, range } from '../math/matrix/indices';
import { PartitionAllocator } from '../splits/stratified';
import { compareNatural } from '../util/text';
import { applyFilter, findColumn, getLabelColumn } from '../data/filter';
import { mapClasses, type ClassConfig } from './classes';
import { computeItemGroups, hasRepeatedCode } from './groups';
import type { TaskConfig } from './run-config';

const UNALLOCATED = -1;

/**
 * Stratifies the items by their source labels, then replays the label edits in order. An edit
 * allocates only its own items, so it moves no other item or group. Exclusions are ignored.
 *
 * @param proportions The relative size of each partition.
 * @returns The partition of each item key, or −1 if `runConfig` does not select it.
 */
export function allocateStablePartitions(
  items: ItemTable,
  runConfig: TaskConfig,
  groupColumn: CategoricalColumn | undefined,
  proportions: number[],
): Int32Array {
  const log = getLabelLog(items, runConfig);
  const { keys: eligibleKeys, strata } = findEligibleItems(items, runConfig, log);
  const groups = computeItemGroups(items, groupColumn);
  const allocator = new PartitionAllocator(getCodeCount(strata), proportions, runConfig.seed);
  const itemStrata = new Int32Array(items.count).fill(MISSING);
  const itemPartitions = new Int32Array(items.count).fill(UNALLOCATED);
  const groupPartitions = new Int32Array(getCodeCount(groups));
  const groupSizes = new Int32Array(groupPartitions.length);
  const isEligible = new Uint8Array(items.count);
  for (const key of eligibleKeys) isEligible[key] = 1;

  function applyBatch({ keys, slots }: LabelBatch): void {
    const changedKeys = new Int32Array(keys.length);
    let changedCount = 0;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      const stratum = slots[index] === MISSING ? MISSING : strata[slots[index]];
      if (isEligible[key] === 0 || stratum === itemStrata[key]) continue;
      if (itemPartitions[key] !== UNALLOCATED) {
        allocator.updateCount(itemPartitions[key], itemStrata[key], -1);
        groupSizes[groups[key]]--;
        itemPartitions[key] = UNALLOCATED;
      }
      itemStrata[key] = stratum;
      changedKeys[changedCount++] = key;
    }
    // An edit may list a key twice.
    let previousKey = -1;
    const labeledKeys = filterIndices(changedKeys.subarray(0, changedCount).sort(), (key) => {
      const isRepeated = key === previousKey;
      previousKey = key;
      return !isRepeated && itemStrata[key] !== MISSING;
    });
    const newGroupKeys = filterIndices(labeledKeys, (key) => groupSizes[groups[key]] === 0);
    for (const key of labeledKeys) {
      if (groupSizes[groups[key]] > 0) {
        allocator.updateCount(groupPartitions[groups[key]], itemStrata[key], 1);
      }
    }
    if (newGroupKeys.length > 0) {
      const codes = gatherValues(groups, newGroupKeys);
      const isGrouped = groupColumn !== undefined || (codes.length > 1 && hasRepeatedCode(codes));
      const partitions = allocator.allocate(
        gatherValues(itemStrata, newGroupKeys),
        isGrouped ? codes : null,
      );
      for (let row = 0; row < partitions.length; row++)
        groupPartitions[codes[row]] = partitions[row];
    }
    for (const key of labeledKeys) {
      itemPartitions[key] = groupPartitions[groups[key]];
      groupSizes[groups[key]]++;
    }
  }

  applyBatch({ keys: eligibleKeys, slots: gatherValues(log.initialSlots, eligibleKeys) });
  log.batches.forEach(applyBatch);
  return itemPartitions;
}

/**
 * Returns the label log. A field other than the project's labels has no edits and one slot per
 * value.
 */
function getLabelLog(items: ItemTable, runConfig: TaskConfig): LabelLog {
  const column = getLabelColumn(items, runConfig);
  if (column === items.labels && items.labelLog) return items.labelLog;
  const { categories, codes } = column;
  return {
    initialSlots: codes,
    slotNames: categories,
    slotCodes: range(categories.length),
    batches: [],
  };
}

/**
 * Applies the filters and classes of `runConfig` without reading any item's current label.
 *
 * @returns The keys that pass the filters on other fields, and each slot's stratum, or `MISSING` if
 * `runConfig` excludes the slot.
 */
function findEligibleItems(
  items: ItemTable,
  runConfig: TaskConfig,
  log: LabelLog,
): { keys: Int32Array; strata: Int32Array } {
  const column = getLabelColumn(items, runConfig);
  const slotItems = { ...items, labels: { categories: column.categories, codes: log.slotCodes } };
  let keys = getExistingKeys(items);
  let slots = range(log.slotCodes.length);
  for (const filter of runConfig.filters) {
    if (column === items.labels && findColumn(items, filter.field) === column) {
      slots = applyFilter(slotItems, slots, filter);
    } else keys = applyFilter(items, keys, filter);
  }
  const slotStrata = rankSlots(column.categories, runConfig.classes, log);
  const strata = new Int32Array(log.slotCodes.length).fill(MISSING);
  for (const slot of slots) strata[slot] = slotStrata[slot];
  return { keys, strata };
}

/**
 * Ranks each slot's class by its original name, so that renaming a class does not change the split.
 */
function rankSlots(
  labels: string[],
  classConfig: ClassConfig | undefined,
  { slotNames, slotCodes }: LabelLog,
): Int32Array {
  if (classConfig === undefined) return range(slotCodes.length);
  // The last entry stands for a deleted class, which stays in `rest`.
  const { classes, classByLabel } = mapClasses([...labels, ''], classConfig);
  const getOriginalName = (label: string): string =>
    labels.includes(label) ? slotNames[slotCodes.indexOf(labels.indexOf(label))] : label;
  const order = classConfig.groups
    .map((names) => ({ name: names.join(','), firstName: names.map(getOriginalName).join(',') }))
    .sort((a, b) => compareNatural(a.firstName, b.firstName))
    .map(({ name }) => classes.indexOf(name));
  return slotCodes.map((code) =>
    order.indexOf(classByLabel[code === MISSING ? labels.length : code]),
  );
}
