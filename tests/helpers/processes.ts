import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** Returns `fallback` if `read` throws, since a process can exit while it is inspected. */
function readOrDefault<Value>(read: () => Value, fallback: Value) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/** Reads the fields of /proc/PID/stat after the command name: state, parent PID, etc. Linux only. */
function readStatFields(pid: number) {
  const line = readOrDefault(() => readFileSync(`/proc/${pid}/stat`, 'utf8'), '');
  return line.slice(line.lastIndexOf(')') + 2).split(' ');
}

/** Returns false for a process that has exited, including a zombie. */
export function isRunning(pid: number) {
  return readOrDefault(() => process.kill(pid, 0), false) && readStatFields(pid)[0] !== 'Z';
}

/** Lists the PIDs of a process and its descendants. Linux only. */
export function listProcessTree(rootPid: number): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  const childPids = pids.filter((pid) => Number(readStatFields(pid)[1]) === rootPid);
  return [rootPid, ...childPids.flatMap(listProcessTree)];
}

export function readCommandLine(pid: number) {
  return readOrDefault(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'), '');
}

/** Lists the local port of each TCP or UDP socket of these processes. Linux only. */
export function listOpenPorts(pids: number[]) {
  const descriptorTargets = pids.flatMap((pid) =>
    readOrDefault(() => readdirSync(`/proc/${pid}/fd`), []).map((descriptor) =>
      readOrDefault(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`), ''),
    ),
  );
  return ['tcp', 'tcp6', 'udp', 'udp6']
    .flatMap((table) =>
      readOrDefault(() => readFileSync(`/proc/net/${table}`, 'utf8'), '').split('\n'),
    )
    .map((row) => row.trim().split(/\s+/))
    .filter((cells) => descriptorTargets.includes(`socket:[${cells[9]}]`))
    .map((cells) => parseInt(cells[1].split(':')[1], 16));
}
