import { FluxcdkError } from '../../core/errors';

/**
 * The text of `cdk8s.yaml` with a source in `fluxcdk.imports`: at the end, or in place of the entry at `index`.
 * Comments, line endings and a byte order mark stay.
 */
export function withImport(original: string, source: string | object, index?: number): string {
  const { isCollection, isNode, isScalar, parseDocument } = require('yaml') as typeof import('yaml');
  const mark = original.startsWith('\ufeff') ? '\ufeff' : '';
  const document = parseDocument(original.slice(mark.length).replace(/\r\n?/g, '\n'));
  const [line] = document.errors.map(({ linePos }) => linePos?.[0].line ?? 1);
  if (line) throw new FluxcdkError(`cdk8s.yaml:${line} cannot be edited safely. Simplify it, or pass --no-save.`);
  const sources = (document.toJS() as { fluxcdk?: { imports?: unknown[] } } | null)?.fluxcdk?.imports ?? [];

  const put = (field: (string | number)[], value: unknown): void => {
    const old = field.length === 0 ? document.contents : document.getIn(field, true);
    const node = document.createNode(value);
    // An empty value may carry comments, such as entries that were commented out.
    if (isNode(old)) node.commentBefore = [old.commentBefore, old.comment].filter(Boolean).join('\n') || undefined;
    document.setIn(field, node);
  };
  if (isScalar(document.contents)) put([], {});
  if (!isCollection(document.get('fluxcdk'))) put(['fluxcdk'], { ...document.toJS()?.fluxcdk });
  if (!isCollection(document.getIn(['fluxcdk', 'imports']))) put(['fluxcdk', 'imports'], sources);
  document.setIn(
    ['fluxcdk', 'imports', index ?? sources.length],
    typeof source === 'string' ? source : document.createNode(source),
  );

  // The file's own indentation, going by its first nested key and its first list.
  const indent = /^[^\s#].*:[ \t]*(?:#.*)?[\r\n]+( +)[^\s#-]/m.exec(original)?.[1]?.length ?? 2;
  const indentSeq = !/^( *)[^\s#].*:[ \t]*(?:#.*)?[\r\n]+\1- /m.test(original);
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false, indent, indentSeq });
  return mark + text.replaceAll('\n', /\r\n?|\n/.exec(original)?.[0] ?? '\n');
}
