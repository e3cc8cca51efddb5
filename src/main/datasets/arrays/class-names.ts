import type { ImportOptions } from '@core/contracts/import-options';
import type { LoadedArrays } from './parts';

type ClassNameSet = NonNullable<ImportOptions['classNames']>;

const DIGITS = '0123456789';
const UPPERCASE_LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** Class names, indexed by numeric label. */
export const CLASS_NAMES: Record<ClassNameSet, string[]> = {
  numbers: [],
  fashion: 'T-shirt/top,Trouser,Pullover,Dress,Coat,Sandal,Shirt,Sneaker,Bag,Ankle boot'.split(','),
  letters: ['', ...UPPERCASE_LETTERS],
  emnist: [...DIGITS, ...UPPERCASE_LETTERS, ...UPPERCASE_LETTERS.toLowerCase()],
  'emnist-merged': [...DIGITS, ...UPPERCASE_LETTERS, ...'abdefghnqrt'],
};

/** The first 16 labels of each Fashion-MNIST split. Its file names are identical to MNIST's. */
const FASHION_LABEL_PREFIXES = ['9003027255095579', '9211614657457341'];

export function isEmnist({ nameHint }: LoadedArrays): boolean {
  return /(^|[^a-z])emnist/i.test(nameHint);
}

/** Detects the class name set of a well-known dataset from its first labels and file names. */
export function detectClassNames(arrays: LoadedArrays): ClassNameSet {
  const labelPrefix = arrays.parts[0].labels?.slice(0, 16).join('') ?? '';
  if (FASHION_LABEL_PREFIXES.includes(labelPrefix) || /fashion.?mnist/i.test(arrays.nameHint))
    return 'fashion';
  if (!isEmnist(arrays)) return 'numbers';
  if (/letters/i.test(arrays.nameHint)) return 'letters';
  if (/balanced|bymerge/i.test(arrays.nameHint)) return 'emnist-merged';
  return /byclass/i.test(arrays.nameHint) ? 'emnist' : 'numbers';
}
