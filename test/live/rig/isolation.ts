import { parseAllDocuments } from 'yaml';
import type { Commit } from '../recording';

const CLUSTER_WIDE = /^(Namespace|PersistentVolume|Cluster\w+|\w+Class)$/;

function documentsOf(commits: Commit[]): any[] {
  return commits
    .flatMap(({ files }) => Object.entries(files))
    .flatMap(([name, lines]) =>
      lines && /\.ya?ml$/.test(name) ? parseAllDocuments(lines.join('\n'), { logLevel: 'silent' }) : [],
    )
    .flatMap((document) => document.toJS() ?? []);
}

/**
 * Lets tries share a server. Each name that is unique in a cluster (of a namespace, another cluster-wide object or a
 * CRD's group) gets the try's own suffix on the way in, wherever it stands as a word, and loses it on the way out.
 */
export class Isolation {
  private readonly suffix: string;
  private readonly pattern: RegExp;

  constructor(commits: Commit[], serial: number) {
    const documents = documentsOf(commits);
    const mentioned = [...JSON.stringify(documents).matchAll(/[nN]amespace":"([a-z][\w-]*)"/g)].map(([, name]) => name);
    const declared = documents.filter(({ kind }) => CLUSTER_WIDE.test(kind)).map(({ metadata }) => metadata.name);
    const groups = documents.filter(({ kind }) => kind === 'CustomResourceDefinition').map(({ spec }) => spec.group);
    const anyOf = (names: string[]) => [...new Set(names)].map((name) => name.replace(/\W/g, '\\$&')).join('|');
    // A namespace may be called like a key (`data:`) or a built-in group (`apps/v1`), and those stay.
    const names = `(?:${anyOf(['flux-system', 'default', ...mentioned, ...declared])})(?!/v\\d)`;
    this.pattern = new RegExp(`(?<![\\w-])(?:${groups.length > 0 ? `${anyOf(groups)}|` : ''}${names})(?![\\w:-])`, 'g');
    this.suffix = `-try${String(serial).padStart(5, '0')}`;
  }

  /** A copy of a name, a commit or an object, as the server gets it. */
  inward<Value>(value: Value): Value {
    return JSON.parse(JSON.stringify(value).replace(this.pattern, `$&${this.suffix}`));
  }

  outward<Value>(value: Value): Value {
    return JSON.parse(JSON.stringify(value).replaceAll(this.suffix, ''));
  }

  owns({ metadata }: any): boolean {
    return metadata.namespace.endsWith(this.suffix);
  }
}
