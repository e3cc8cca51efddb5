import { timingSafeEqual } from 'node:crypto';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { mount } from 'hono/mount';
import { secureHeaders } from 'hono/secure-headers';
import type { ErrorResponse } from '@core/contracts/types';

type RequestHandler = (request: Request) => Promise<Response>;

const BODY_LIMIT_MB = 64;

/** Accepts any port, because an SSH tunnel's port may differ from the server's. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/**
 * Mounts `handler` under `/TOKEN/`, to which `/?token=TOKEN` redirects. A cookie would be unsafe:
 * browsers send cookies to every port of a host, including other users' servers.
 */
export function createAuthMiddleware(
  handler: RequestHandler,
  token: string,
  initialRoute: string,
): Hono {
  const isValidToken = (candidate: string = ''): boolean => {
    const [candidateBytes, expectedBytes] = [Buffer.from(candidate), Buffer.from(token)];
    return (
      candidateBytes.length === expectedBytes.length &&
      timingSafeEqual(candidateBytes, expectedBytes)
    );
  };

  return new Hono()
    .use(secureHeaders({ referrerPolicy: 'same-origin', strictTransportSecurity: false }))
    .use(async ({ req, redirect }, next) => {
      const host = req.header('Host') ?? '';
      const origin = req.header('Origin');
      if (!LOOPBACK_HOST.test(host))
        return createErrorResponse(403, 'The Host header must be 127.0.0.1, [::1] or localhost.');
      if (origin !== undefined && origin !== `http://${host}`) {
        return createErrorResponse(403, 'The Origin header must match the Host header.');
      }
      if (req.path === '/' && isValidToken(req.query('token')))
        return redirect(`/${token}/${initialRoute}`);
      if (!isValidToken(req.path.split('/')[1])) {
        return createErrorResponse(
          401,
          'The access token is missing or invalid. Open the full URL that Offdiag printed, which changes at each start.',
        );
      }
      return req.path === `/${token}` ? redirect(`/${token}/`) : next();
    })
    .use(
      bodyLimit({
        maxSize: BODY_LIMIT_MB * 2 ** 20,
        onError: () =>
          createErrorResponse(413, `The request body exceeds the limit of ${BODY_LIMIT_MB} MB.`),
      }),
    )
    .all(`/${token}/*`, mount(handler));
}

function createErrorResponse(status: number, message: string): Response {
  return Response.json({ code: 'input', message } satisfies ErrorResponse, { status });
}
