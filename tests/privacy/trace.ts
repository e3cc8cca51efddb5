import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory } from '../helpers/files';

const TRACED_SYSCALLS = '%network,?open,?creat,?mkdir,openat,mkdirat';
const SOCKET_CALL_PATTERN = /^(connect|bind|sendto|sendmsg|sendmmsg)\(/;
const ADDRESS_PATTERN = /\{sa_family=AF_(\w+)([^}]*)\}/g;

/**
 * Records every socket call of a program and of all its descendants, and each file that they open.
 */
export function createTrace() {
  const logDirectory = createTempDirectory();

  /**
   * Writes an executable that runs `program` under strace, with one log per thread, and returns its
   * path.
   */
  function wrapProgram(program: string) {
    const file = join(createTempDirectory(), 'traced');
    const options = `-ff --seccomp-bpf -qq -s 0 -e signal=none -e 'trace=${TRACED_SYSCALLS}'`;
    const script = `#!/bin/sh\nexec strace ${options} -o '${logDirectory}'/$$ '${program}' "$@"\n`;
    writeFileSync(file, script, { mode: 0o700 });
    return file;
  }

  function readLogs() {
    const calls = readdirSync(logDirectory).flatMap((logName) =>
      readFileSync(join(logDirectory, logName), 'utf8').split('\n'),
    );
    const extractPaths = (pattern: RegExp) =>
      sortUnique(
        calls.filter((call) => pattern.test(call)).map((call) => /"(.*?)"/.exec(call)![1]),
      );
    return {
      /** Each address that was bound, connected to or sent to, with or without success. */
      endpoints: sortUnique(calls.flatMap(parseEndpoints)),
      opened: extractPaths(/^open.*".* = \d+$/),
      created: extractPaths(/^(creat|mkdir|open.*O_CREAT).* = \d+$/),
    };
  }

  return { wrapProgram, readLogs };
}

function parseEndpoints(call: string) {
  const name = SOCKET_CALL_PATTERN.exec(call)?.[1];
  if (!name) return [];
  const verb = name.startsWith('send') ? 'send' : name;
  return (
    [...call.matchAll(ADDRESS_PATTERN)]
      // Netlink only queries the kernel about local devices.
      .filter(([, family]) => family !== 'NETLINK')
      .map(([match, , fields]) => {
        const address = /"(.*?)"/.exec(fields)?.[1] ?? match;
        const port = /_port=htons\((\d+)\)/.exec(fields)?.[1];
        return `${verb} ${address}${port ? `:${port}` : ''}`;
      })
  );
}

function sortUnique(values: string[]) {
  return [...new Set(values)].sort();
}
