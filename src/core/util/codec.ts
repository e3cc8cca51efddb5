/**
 * Converts between an in-memory value and its stored or published form. Stored keys are spelled only
 * in codecs, as strings, so renaming a property changes no file format and no JSON output.
 */
export interface Codec<Value> {
  encode(value: Value): unknown;
  decode(stored: unknown): Value;
}

type Primitive = string | number | boolean | null | undefined | ArrayBufferView;

/** A value with no property names in it, which is stored as it is. */
export type Plain =
  Primitive | readonly Plain[] | ReadonlyMap<Primitive, Plain> | ReadonlySet<Primitive>;

/** Replaces the stored key of an optional property that is neither written nor read. */
export const NOT_STORED = null;

/** The stored key of a property, with the codec of its value unless that is plain. */
type Field<Value> =
  | (undefined extends Value ? typeof NOT_STORED : never)
  | ([Value] extends [Plain] ? string : never)
  | readonly [storedKey: string, codec: Codec<NonNullable<Value>>];

/** One entry for every property, so a property that is added or renamed alone does not compile. */
export type Fields<Value> = { [Key in keyof Value]-?: Field<Value[Key]> };

/** The stored form of an object. Index it with string literals, which a rename leaves unchanged. */
export type StoredObject = Record<string, unknown>;

/** Creates a codec for a value whose keys are data or public, such as a component's options. */
export function createIdentityCodec<Value>(): Codec<Value> {
  return { encode: (value) => value, decode: (stored) => stored as Value };
}

/** Like `createIdentityCodec`, but does not compile if `Value` contains a property name. */
export function createPlainCodec<Value extends Plain>(): Codec<Value> {
  return createIdentityCodec();
}

/**
 * Creates an object codec. It omits undefined properties, preserves null, and drops unlisted keys.
 */
export function createObjectCodec<Value extends object>(
  fields: NoInfer<Fields<Value>>,
): Codec<Value> {
  const entries = Object.entries<string | null | readonly [string, Codec<unknown>]>(fields).flatMap(
    ([key, field]) => {
      if (field === NOT_STORED) return [];
      const [storedKey, codec] = typeof field === 'string' ? [field, createIdentityCodec()] : field;
      return { key, storedKey, codec };
    },
  );
  const convertObject = (source: unknown, direction: 'encode' | 'decode'): StoredObject => {
    const target: StoredObject = {};
    for (const { key, storedKey, codec } of entries) {
      const [sourceKey, targetKey] = direction === 'encode' ? [key, storedKey] : [storedKey, key];
      const value = (source as StoredObject)[sourceKey];
      if (value !== undefined) target[targetKey] = value === null ? null : codec[direction](value);
    }
    return target;
  };
  return {
    encode: (value) => convertObject(value, 'encode'),
    decode: (stored) => convertObject(stored, 'decode') as Value,
  };
}

type Intersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (
  member: infer Members,
) => void
  ? Members
  : never;

/**
 * Creates a codec for a union of objects without a `kind`. `fields` lists every member's
 * properties.
 */
export function createMergedCodec<Value extends object>(
  fields: Fields<Intersection<Value>>,
): Codec<Value> {
  return createObjectCodec<Value>(fields as Fields<Value>);
}

export function createArrayCodec<Value>(elementCodec: Codec<Value>): Codec<Value[]> {
  return {
    encode: (values) => values.map((value) => elementCodec.encode(value)),
    decode: (stored) => (stored as unknown[]).map((value) => elementCodec.decode(value)),
  };
}

export function createMapCodec<Key extends Primitive, Value>(
  elementCodec: Codec<Value>,
): Codec<Map<Key, Value>> {
  return {
    encode: (map) => new Map(Array.from(map, ([key, value]) => [key, elementCodec.encode(value)])),
    decode: (stored) =>
      new Map(
        Array.from(stored as Map<Key, unknown>, ([key, value]) => [
          key,
          elementCodec.decode(value),
        ]),
      ),
  };
}

/**
 * Creates a codec for a union discriminated by `kind`. Each member must store that key as `kind`.
 */
export function createUnionCodec<Value extends { kind: string }>(members: {
  [Member in Value as Member['kind']]: Codec<Member>;
}): Codec<Value> {
  const getMemberCodec = (kind: string): Codec<Value> => {
    if (Object.hasOwn(members, kind)) return (members as Record<string, Codec<Value>>)[kind];
    throw new TypeError(
      `Unknown kind "${kind}"; expected one of ${Object.keys(members).join(', ')}.`,
    );
  };
  return {
    encode: (value) => getMemberCodec(value.kind).encode(value),
    decode: (stored) => getMemberCodec((stored as StoredObject)['kind'] as string).decode(stored),
  };
}

const VERSION_KEY = 'version';

/**
 * Stores a `version` key beside the value. A value without one has version 1.
 * @param upgrades Element i converts the stored form of version i + 1 to that of version i + 2.
 */
export function createVersionedCodec<Value>(
  currentCodec: Codec<Value>,
  upgrades: ((stored: StoredObject) => StoredObject)[] = [],
): Codec<Value> {
  const currentVersion = upgrades.length + 1;
  return {
    encode: (value) => ({
      ...(currentCodec.encode(value) as StoredObject),
      [VERSION_KEY]: currentVersion,
    }),
    decode(stored) {
      const version = ((stored as StoredObject)[VERSION_KEY] ?? 1) as number;
      if (version > currentVersion) {
        throw new RangeError(`Stored version ${version} is newer than version ${currentVersion}.`);
      }
      const pendingUpgrades = upgrades.slice(version - 1);
      return currentCodec.decode(
        pendingUpgrades.reduce((value, upgrade) => upgrade(value), stored as StoredObject),
      );
    },
  };
}
