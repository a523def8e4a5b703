import { FluxcdkError } from '../core/errors';
import { memoize } from '../core/memoize';
import { once } from '../core/stored-kind';
import type { CommitFiles } from '../core/system/commit';
import { utf8Of } from '../core/system/read';
import { STATE_FILE, parseState, type State } from '../repository/state-file';

/** The disk and the last commit mostly have the same state, and it is large. */
const stateIn = memoize((text) => parseState(text, STATE_FILE), 4);

/** The tree as a commit, one side of a merge or the disk has it. */
export class Revision {
  constructor(
    readonly read: (file: string) => Uint8Array | string | undefined,
    readonly commit?: string,
    /** Makes many reads that follow quick. */
    readonly fetch: (files: readonly string[]) => void = () => {},
    readonly files?: () => CommitFiles,
  ) {}

  static ofCommit(commit: string, list: () => CommitFiles): Revision {
    const files = once(list);
    const names = once(() => new Set(files().names));
    const read = (file: string): Buffer | undefined => (names().has(file) ? files().read(file) : undefined);
    return new Revision(read, commit, (wanted) => files().fetch(wanted), files);
  }

  /** A file's text, whatever a checkout or an editor did to its line ends. What is not UTF-8 gives no valid YAML. */
  readonly text = memoize((file) => {
    const content = this.read(file);
    return content === undefined ? undefined : plainText(content);
  });

  /** Its record of what synth owns, unless that is missing or damaged. */
  get state(): State | undefined {
    return this.parsed();
  }

  private readonly parsed = once(() => {
    try {
      const text = this.text(STATE_FILE);
      return text === undefined ? undefined : stateIn(text);
    } catch (error) {
      if (error instanceof FluxcdkError) return undefined;
      throw error;
    }
  });
}

export function plainText(content: Uint8Array | string): string {
  const text = typeof content === 'string' ? content : (utf8Of(content) ?? '\0');
  return text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
}
