/** Leaves room for a numeric suffix and an extension within the 255-byte file name limit. */
const MAX_STEM_BYTES = 200;
/** Matches Windows device names, and hidden or system names that programs ignore. */
const RESERVED_NAME_PATTERN =
  /^((con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)|[.~]|(__MACOSX|@eaDir|\$RECYCLE\.BIN|Thumbs\.db|desktop\.ini)$)/i;

/** Allocates file names that are valid and unique within one directory on every file system. */
export class UniqueFileNameAllocator {
  private readonly allocatedNames = new Set<string>();
  private readonly lastSuffixByName = new Map<string, number>();

  /** Returns an unused name, with a numeric suffix if needed. `extension` includes the dot. */
  allocateName(stem: string, extension: string = ''): string {
    const safeExtension = extension && `.${sanitizeFileName(extension.slice(1))}`;
    const safeStem = sanitizeFileName(stem, extension !== '');
    const requestedName = foldCase(safeStem + safeExtension);
    let name = safeStem + safeExtension;
    while (this.allocatedNames.has(foldCase(name))) {
      const suffix = (this.lastSuffixByName.get(requestedName) ?? 1) + 1;
      this.lastSuffixByName.set(requestedName, suffix);
      name = `${safeStem} (${suffix})${safeExtension}`;
    }
    this.allocatedNames.add(foldCase(name));
    return name;
  }
}

/** Makes `name` valid on every file system. A valid name is returned unchanged. */
export function sanitizeFileName(name: string, hasExtension: boolean = false): string {
  const sanitizedName = truncateStem(
    name.normalize('NFC').replace(/[<>:"/\\|?*\p{Cc}\p{Cs}]/gu, '_'),
  );
  const validName = hasExtension ? sanitizedName : sanitizedName.replace(/[. ]$/, '_');
  return validName === '' || RESERVED_NAME_PATTERN.test(validName) ? `_${validName}` : validName;
}

function truncateStem(name: string): string {
  if (name.length * 3 <= MAX_STEM_BYTES) return name;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(MAX_STEM_BYTES));
  return name.slice(0, read);
}

/** Folds letter case, since macOS and Windows file systems are case-insensitive. */
function foldCase(name: string): string {
  return name.toUpperCase().toLowerCase().normalize('NFC');
}
