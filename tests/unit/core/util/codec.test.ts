import { expect, test } from 'vitest';
import {
  createArrayCodec,
  createMapCodec,
  createMergedCodec,
  createObjectCodec,
  createUnionCodec,
  createVersionedCodec,
  NOT_STORED,
} from '@core/util/codec';

interface Point {
  x: number;
  title?: string | null;
}

const pointCodec = createObjectCodec<Point>({ x: 'stored_x', title: 'stored_title' });

test('createObjectCodec maps properties to stored keys in both directions', () => {
  const storedValue = { stored_x: 1, stored_title: 'a' };
  expect(pointCodec.encode({ x: 1, title: 'a' })).toStrictEqual(storedValue);
  expect(pointCodec.decode(storedValue)).toStrictEqual({ x: 1, title: 'a' });
});

test('createObjectCodec omits undefined properties and unknown keys', () => {
  expect(pointCodec.encode({ x: 0, title: undefined })).toStrictEqual({ stored_x: 0 });
  expect(pointCodec.decode({ stored_x: 0, other: 1 })).toStrictEqual({ x: 0 });
});

test('createObjectCodec keeps null without calling the nested codec', () => {
  const codec = createObjectCodec<{ point: Point | null }>({ point: ['p', pointCodec] });
  expect(codec.encode({ point: null })).toStrictEqual({ p: null });
  expect(codec.decode({ p: null })).toStrictEqual({ point: null });
});

test('createObjectCodec neither writes nor reads a NOT_STORED property', () => {
  const codec = createObjectCodec<Point>({ x: 'stored_x', title: NOT_STORED });
  expect(codec.encode({ x: 1, title: 'a' })).toStrictEqual({ stored_x: 1 });
  expect(codec.decode({ stored_x: 1, title: 'a' })).toStrictEqual({ x: 1 });
});

test('createObjectCodec does not compile unless every property name is mapped', () => {
  // @ts-expect-error: `title` has no entry.
  createObjectCodec<Point>({ x: 'x' });
  // @ts-expect-error: a nested object needs a codec.
  createObjectCodec<{ point: Point }>({ point: 'point' });
  // @ts-expect-error: a required property must be stored.
  createObjectCodec<{ x: number }>({ x: NOT_STORED });
});

test('createArrayCodec and createMapCodec convert each element', () => {
  const codec = createMapCodec<string, Point[]>(createArrayCodec(pointCodec));
  const value = new Map([['a', [{ x: 1 }, { x: 2 }]]]);
  const storedValue = new Map([['a', [{ stored_x: 1 }, { stored_x: 2 }]]]);
  expect(codec.encode(value)).toStrictEqual(storedValue);
  expect(codec.decode(storedValue)).toStrictEqual(value);
});

test('createUnionCodec selects the member by kind and rejects an unknown kind', () => {
  const codec = createUnionCodec<{ kind: 'empty' } | { kind: 'line'; length: number }>({
    empty: createObjectCodec({ kind: 'kind' }),
    line: createObjectCodec({ kind: 'kind', length: 'n' }),
  });
  expect(codec.encode({ kind: 'line', length: 2 })).toStrictEqual({ kind: 'line', n: 2 });
  expect(codec.decode({ kind: 'empty', n: 2 })).toStrictEqual({ kind: 'empty' });
  expect(() => codec.decode({ kind: 'toString' })).toThrow('Unknown kind "toString"');
});

test('createMergedCodec stores only the properties of the given member', () => {
  const codec = createMergedCodec<{ names: string[] } | { size: number }>({
    names: 'a',
    size: 'b',
  });
  expect(codec.encode({ size: 2 })).toStrictEqual({ b: 2 });
  expect(codec.decode({ a: ['x'] })).toStrictEqual({ names: ['x'] });
});

test('createVersionedCodec applies the pending upgrades in order and rejects a newer version', () => {
  const codec = createVersionedCodec(pointCodec, [
    (storedValue) => ({ stored_x: storedValue['old_x'] }),
    (storedValue) => ({ stored_x: 10 * (storedValue['stored_x'] as number) }),
  ]);
  expect(codec.decode({ old_x: 1 })).toStrictEqual({ x: 10 });
  expect(codec.decode({ stored_x: 2, version: 2 })).toStrictEqual({ x: 20 });
  expect(codec.encode({ x: 3 })).toStrictEqual({ stored_x: 3, version: 3 });
  expect(codec.decode({ stored_x: 3, version: 3 })).toStrictEqual({ x: 3 });
  expect(() => codec.decode({ version: 4 })).toThrow('Stored version 4 is newer than version 3.');
});
