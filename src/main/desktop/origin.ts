export const SCHEME = 'offdiag';

/** The URL of the app's only page. All assets and API routes are under it. */
export const PAGE_URL = `${SCHEME}://app/`;

export function isPageUrl(url: string): boolean {
  return url.split('#')[0] === PAGE_URL;
}
