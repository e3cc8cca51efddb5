import { JsonFileStore } from '../platform/json-file-store';
import { allowedPathCodec } from './codecs/user-data';

export const allowedPathStore = new JsonFileStore('allowed', allowedPathCodec);

/** Lists the paths that a browser client may read and write. Only the CLI can add one. */
export function listAllowedPaths(): string[] {
  return allowedPathStore
    .list()
    .map(({ path }) => path)
    .sort();
}
