/** Lists the leaves of a stored value, each with its path, such as `items.fields[split].codes`. */
export function* listKeyPaths(value: unknown, path = ''): Generator<[path: string, leaf: unknown]> {
  if (value instanceof Map || Array.isArray(value)) {
    if ([...value].length === 0) yield [path, value];
    for (const [key, element] of value.entries()) yield* listKeyPaths(element, `${path}[${key}]`);
  } else if (typeof value === 'object' && value !== null && !ArrayBuffer.isView(value)) {
    if (Object.keys(value).length === 0) yield [path, value];
    for (const [key, element] of Object.entries(value))
      yield* listKeyPaths(element, path ? `${path}.${key}` : key);
  } else if (value !== undefined) yield [path, value];
}
