/** The check of every source file. It is `pending` after the project was opened without one. */
type FileCheck =
  | { status: 'idle' }
  | { status: 'pending' }
  | { status: 'running'; jobId: number; completion: Promise<void> };

/** What an open project knows about the validity of its source files and its database. */
export class ProjectValidation {
  private fileCheck: FileCheck = { status: 'idle' };
  private lastScanError: string | null = null;
  private hasCorruptDatabase = false;
  private activeRescan: Promise<void> | undefined;

  get checkStatus(): FileCheck['status'] {
    return this.fileCheck.status;
  }

  /** The id of the job that is checking the files, or null. */
  get checkJobId(): number | null {
    return this.fileCheck.status === 'running' ? this.fileCheck.jobId : null;
  }

  /** The error message of the last scan, or null if it succeeded. */
  get scanError(): string | null {
    return this.lastScanError;
  }

  /** Whether database corruption was detected while the project was open. It is never reset. */
  get isCorrupt(): boolean {
    return this.hasCorruptDatabase;
  }

  /** Moves the file check from `idle` to `pending`. */
  deferCheck(): void {
    if (this.fileCheck.status === 'idle') this.fileCheck = { status: 'pending' };
  }

  /** Moves the file check to `running`, until `finishCheck`. `completion` must never reject. */
  startCheck(jobId: number, completion: Promise<void>): void {
    this.fileCheck = { status: 'running', jobId, completion };
  }

  finishCheck(): void {
    this.fileCheck = { status: 'idle' };
  }

  async waitForCheck(): Promise<void> {
    if (this.fileCheck.status === 'running') await this.fileCheck.completion;
  }

  /** @param errorMessage Null if the scan succeeded. */
  recordScanResult(errorMessage: string | null): void {
    this.lastScanError = errorMessage;
  }

  markCorrupt(): void {
    this.hasCorruptDatabase = true;
  }

  /** Calls `rescan`, unless an earlier call is in progress. Concurrent callers share its result. */
  coalesceRescan(rescan: () => Promise<void>): Promise<void> {
    return (this.activeRescan ??= rescan().finally(() => (this.activeRescan = undefined)));
  }
}
