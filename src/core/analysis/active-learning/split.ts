import { MISSING } from '../../data/categorical-column';
import { getExistingKeys, type ItemTable } from '../../data/item-table';
import { getCodeCount, filterIndices } from '../../math/matrix/indices';
import { Random } from '../../math/random';
import { computeItemGroups } from '../../training/groups';

/**
 * The random split of a dataset for active learning. It is independent of the labels, so it is the
 * same after a restart.
 */
export interface ActiveLearningSplit {
  /** The keys that the model may train on, in random order. */
  poolKeys: Int32Array;
  /** The validation keys, in random order. They are never shown with a suggestion. */
  validationKeys: Int32Array;
  /** The remaining keys of the validation items' groups. */
  validationGroupKeys: Int32Array;
  /** For each key, the smallest key of its group. A group includes duplicates. */
  groups: Int32Array;
}

const VALIDATION_FRACTION = 0.1;
const MAX_VALIDATION_SIZE = 300;
/** The confidence interval cannot be estimated from fewer groups. */
const MIN_VALIDATION_GROUPS = 3;
const RANDOM_STREAM = 0x64726177;

export function createActiveLearningSplit(items: ItemTable): ActiveLearningSplit {
  const groups = computeGroupKeys(items);
  const existsMask = new Uint8Array(items.count);
  const groupSizes = new Int32Array(items.count);
  for (const key of getExistingKeys(items)) {
    existsMask[key] = 1;
    groupSizes[groups[key]]++;
  }
  const shuffledKeys = createStablePermutation(items.count);
  const order = filterIndices(shuffledKeys, (key) => existsMask[key] === 1);
  const groupOrder = filterIndices(shuffledKeys, (key) => groupSizes[key] > 0);

  const isHeldOut = new Uint8Array(items.count);
  const maxGroupCount = Math.min(MAX_VALIDATION_SIZE, Math.floor(groupOrder.length / 2));
  for (let groupCount = 0, heldOutCount = 0; groupCount < maxGroupCount; groupCount++) {
    if (groupCount >= MIN_VALIDATION_GROUPS && heldOutCount >= VALIDATION_FRACTION * order.length)
      break;
    isHeldOut[groupOrder[groupCount]] = 1;
    heldOutCount += groupSizes[groupOrder[groupCount]];
  }
  const heldOutKeys = filterIndices(order, (key) => isHeldOut[groups[key]] === 1);
  return {
    poolKeys: filterIndices(order, (key) => isHeldOut[groups[key]] === 0),
    validationKeys: heldOutKeys.slice(0, MAX_VALIDATION_SIZE),
    validationGroupKeys: heldOutKeys.slice(MAX_VALIDATION_SIZE),
    groups,
  };
}

/**
 * Returns each item's group. A group field that is also the label field is ignored, since each
 * class must occur on both sides of the split.
 */
function computeGroupKeys(items: ItemTable): Int32Array {
  const { fields, groupField, labelField } = items;
  const column = groupField === labelField ? undefined : fields.get(groupField ?? '');
  const codes = computeItemGroups(items, column);
  const firstKeys = new Int32Array(getCodeCount(codes)).fill(MISSING);
  return codes.map((code, key) => {
    if (firstKeys[code] === MISSING) firstKeys[code] = key;
    return firstKeys[code];
  });
}

/**
 * Shuffles with the inside-out Fisher–Yates algorithm: each appended item moves at most one other.
 */
function createStablePermutation(count: number): Int32Array {
  const random = new Random(0, RANDOM_STREAM);
  const order = new Int32Array(count);
  for (let key = 0; key < count; key++) {
    const index = random.nextInt(key + 1);
    order[key] = order[index];
    order[index] = key;
  }
  return order;
}
