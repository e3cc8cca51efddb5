/**
 * Finds the classes with two or more rows that all belong to one group. A grouped split cannot both
 * train on such a class and score it.
 * @param groups Group code per row; negative if the row has no group.
 * @param labels Class index per row; negative if the row is unlabeled.
 */
export function findConfinedClasses(groups: Int32Array, labels: Int32Array): number[] {
  const firstGroups = new Map<number, number>();
  const isConfined = new Map<number, boolean>();
  labels.forEach((label, row) => {
    const group = groups[row];
    if (label < 0) return;
    if (!firstGroups.has(label)) firstGroups.set(label, group);
    else if (isConfined.get(label) !== false) {
      isConfined.set(label, group >= 0 && group === firstGroups.get(label));
    }
  });
  return [...isConfined.keys()].filter((label) => isConfined.get(label));
}

/**
 * Computes how well the groups determine the labels: 1 if every group has one label, and 0 if each
 * group's majority label predicts no better than the overall one. Single-row groups are ignored.
 */
export function computeLabelPurity(groups: Int32Array, labels: Int32Array): number {
  const labelsByGroup = new Map<number, number[]>();
  groups.forEach((group, row) => {
    if (group < 0 || labels[row] < 0) return;
    if (!labelsByGroup.has(group)) labelsByGroup.set(group, []);
    labelsByGroup.get(group)?.push(labels[row]);
  });
  const multiRowGroups = [...labelsByGroup.values()].filter(({ length }) => length > 1);
  const baselineErrorCount = countMinorityLabels(multiRowGroups.flat());
  const errorCount = multiRowGroups.reduce((sum, group) => sum + countMinorityLabels(group), 0);
  return baselineErrorCount === 0 ? 0 : 1 - errorCount / baselineErrorCount;
}

function countMinorityLabels(labels: number[]): number {
  const counts = new Map<number, number>();
  let majorityCount = 0;
  for (const label of labels) {
    const count = (counts.get(label) ?? 0) + 1;
    counts.set(label, count);
    majorityCount = Math.max(majorityCount, count);
  }
  return labels.length - majorityCount;
}
