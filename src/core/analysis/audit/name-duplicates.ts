// Words that tools and people add to the name of a derived image.
const OPERATION =
  '(?:aug(?:ment(?:ed|ation)?)?|[hv]?flip(?:ped)?(?:[_-]?(?:lr|ud|tb|[hv]|horizontal|vertical))?|' +
  'mirror(?:ed)?|rot(?:ate|ated|ation)?|crop(?:ped)?|resized?|scaled|zoom(?:ed)?|shift(?:ed)?|' +
  'shear(?:ed)?|blur(?:red)?|nois[ey]|bright(?:er|ness)?|contrast|compressed|thumb(?:nail)?|' +
  'edited|orig(?:inal)?|copy|kopie|copie|copia|dup(?:licate)?)';
const EXTENSION = '(?:jpe?g|png|bmp|webp|tiff?|gif|heic)';

/** Each matches a part of a lowercase name, without its extension, that marks a derived file. */
const MARKERS = [
  // Roboflow: img7_jpg.rf.HASH
  new RegExp(`(?:[_.-]${EXTENSION})?\\.rf\\.[0-9a-z]+$`),
  // img7 - copy, img7_aug_3, img7_rot90
  new RegExp(`[ _.-]+${OPERATION}(?:[ _-]{0,2}\\d+)?$`),
  // img7 (1), img7 (copy), img7 (another copy)
  / ?\((?:\d+|(?:\w+ )?copy(?: \d+)?)\)$/,
  // img7@2x, img7-300x200
  /(?:@\dx|-\d{2,4}x\d{2,4})$/,
  // copy of img7, flipped_img7, aug_3_img7
  new RegExp(`^(?:copy (?:\\(\\d+\\) )?of |${OPERATION}(?:[_-]?\\d+)?[_-](?=.*[a-z]))`),
  // img7.jpg.png
  new RegExp(`\\.${EXTENSION}$`),
];
const COUNTER = /^(.*?) ?\(\d+\)$/;
/** Browsers and editors give these names to unrelated files. */
const GENERIC_NAME = /^(?:images?|img|downloads?|untitled|unnamed|photo|picture|screenshot|file|)$/;
/** Directories that separate the versions of one source, not different sources. */
const VERSION_DIRECTORY = new RegExp(
  `(?<=^|/)(?:train(?:ing)?|val(?:id(?:ation)?)?|test(?:ing)?|copies|${OPERATION}s?)/`,
  'g',
);

/** More files than this under one name are a numbered series, as after a bulk rename. */
const MAX_GROUP_SIZE = { numbered: 10, derived: 60 };

interface FileName {
  key: number;
  directory: string;
  stem: string;
  /** `stem` without the parts that match `MARKERS`. */
  source: string;
}

/**
 * Groups the files whose names derive from one source, such as `img7.jpg` and `img7_flip.jpg`.
 * Equal names in different class or subject directories are different sources.
 *
 * @param ids Relative paths with forward slashes, indexed by item key.
 * @returns Groups of two or more of `keys`.
 */
export function findNameDuplicates(ids: readonly string[], keys: Int32Array): number[][] {
  const names = Array.from(keys, (key) => parseName(ids[key], key));
  if (names.every(isOriginal)) return [];
  const groups: number[][] = [];
  const scopes = groupBy(names, ({ directory }) => directory.replace(VERSION_DIRECTORY, ''));
  for (const scope of scopes) {
    for (const sourceGroup of groupBy(scope, ({ source }) => source)) {
      if (sourceGroup.length < 2 || GENERIC_NAME.test(sourceGroup[0].source)) continue;
      // train/1.jpg and test/1.jpg are two sources, each with the derived files beside it.
      const originalDirectories = new Set(
        sourceGroup.filter(isOriginal).map((name) => name.directory),
      );
      const parts =
        originalDirectories.size > 1
          ? groupBy(sourceGroup, ({ directory }) => directory)
          : [sourceGroup];
      for (const part of parts) {
        if (isOneSource(part, scope.length)) groups.push(part.map(({ key }) => key));
      }
    }
  }
  return groups;
}

function parseName(id: string, key: number): FileName {
  const path = id.toLowerCase();
  const nameStart = path.lastIndexOf('/') + 1;
  const stem = path.slice(nameStart).replace(/\.[^.]*$/, '');
  let source = stem;
  for (let previousSource = ''; source !== previousSource;) {
    previousSource = source;
    for (const marker of MARKERS) source = source.replace(marker, '');
  }
  return { key, directory: path.slice(0, nameStart), stem, source };
}

function isOriginal({ stem, source }: FileName): boolean {
  return stem === source;
}

/**
 * Returns whether `names` derive from one file. `scopeSize` is the file count of their directory
 * and its versions.
 */
function isOneSource(names: FileName[], scopeSize: number): boolean {
  if (names.length < 2 || names.every(isOriginal)) return false;
  // A name that most of a directory shares is the name of a class.
  if (names.length > scopeSize / 2) return false;
  const numberedCount = names.filter(
    ({ stem, source }) => COUNTER.exec(stem)?.[1] === source,
  ).length;
  return numberedCount <= MAX_GROUP_SIZE.numbered && names.length <= MAX_GROUP_SIZE.derived;
}

function groupBy(names: FileName[], getKey: (name: FileName) => string): FileName[][] {
  return [...Map.groupBy(names, getKey).values()];
}
