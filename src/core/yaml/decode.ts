import { MAX_FILE_BYTES } from '../system/limits';
import { utf8Of } from '../system/read';
import { Unreadable, limitError } from './fault';
import { unreadableFile } from './rules';

/** Go's readers cut a file into documents at `\n---` only, and drop all but the first document of each piece. */
const UNSEEN_SEPARATOR = /[\r\x85\u2028\u2029]---(?=\s)|\n---[^\r\n]*\r(?!\n|$)/;

/** A file's text, with no byte order mark and with every line ending as `\n`. */
export function decodeText(input: string | Uint8Array): string {
  if (input.length > MAX_FILE_BYTES) {
    throw limitError(0, `The file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB, which is the limit.`);
  }
  const text = typeof input === 'string' ? input : utf8Of(input);
  if (text === undefined) {
    throw new Unreadable({
      rule: unreadableFile,
      offset: 0,
      line: firstBadLine(Buffer.from(input)),
      message: 'The file is not valid UTF-8.',
      hint: 'Save it as UTF-8.',
    });
  }
  const separator = text.search(UNSEEN_SEPARATOR);
  if (separator >= 0) {
    throw new Unreadable({
      rule: unreadableFile,
      offset: 0,
      line: text.slice(0, separator + 1).split(/\r\n?|\n/).length,
      message: 'A line next to `---` ends in neither LF nor CRLF, so kustomize and kubectl miss the next document.',
      hint: 'Save the file with LF line endings.',
    });
  }
  return text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
}

function firstBadLine(bytes: Buffer): number {
  for (let line = 1, start = 0; ; line++) {
    const end = bytes.indexOf('\n', start);
    if (end < 0 || utf8Of(bytes.subarray(start, end)) === undefined) return line;
    start = end + 1;
  }
}
