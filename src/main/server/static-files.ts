import { readFile } from 'node:fs/promises';
import { getMimeType } from 'hono/utils/mime';
import { resolveBuiltFile } from '../platform/built-files';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** Matches the build's asset names. They contain no separator, which prevents path traversal. */
const ASSET_PATH = /^\/assets\/\w[\w.-]*$/;

/** Serves the built renderer's `index.html` and assets. */
export async function serveStaticFile(request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  const isPage = pathname === '/';
  if (!isPage && !ASSET_PATH.test(pathname)) return createNotFoundResponse();
  const file = resolveBuiltFile(`../renderer${isPage ? '/index.html' : pathname}`);
  const body = await readFile(file).catch(() => null);
  if (!body) return createNotFoundResponse();
  return new Response(body, {
    headers: {
      'Content-Type': getMimeType(file) ?? 'application/octet-stream',
      'Content-Security-Policy': CONTENT_SECURITY_POLICY,
      // An asset's name holds a hash of its content.
      'Cache-Control': isPage ? 'no-store' : 'private, max-age=31536000, immutable',
    },
  });
}

function createNotFoundResponse(): Response {
  return new Response('Not found.', { status: 404 });
}
