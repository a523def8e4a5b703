import type { IConstruct } from 'constructs';
import * as path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Origin, SourceLocation } from '../../core/origin';
import { displayPath, isInside } from '../../core/system/paths';

/** Enough to get out of a construct library, and few enough to stay cheap. */
const FRAMES = 6;
/** All of src/, or of lib/ once it is bundled. */
const OWN_CODE = __dirname.replace(/[\\/](?:bundle|cdk[\\/]resource)$/, '');
const FRAME = /^\s*at (?:.*? \()?(?:async )?(.+?):(\d+):\d+\)?$/;

class CallSite implements Origin {
  readonly construct: string;
  private readonly trace: { stack?: string } = {};

  constructor(construct: IConstruct) {
    this.construct = construct.node.path;
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = FRAMES;
    Error.captureStackTrace(this.trace, construct.constructor);
    Error.stackTraceLimit = limit;
  }

  // Reading `stack` is what formats it and applies source maps, at ten times the cost of capturing it.
  locate(): SourceLocation | undefined {
    return userFrameOf(this.trace.stack);
  }
}

/** The line of the user's code that is making this construct. Call it while the constructor runs. */
export function callSiteOf(construct: IConstruct): Origin {
  return new CallSite(construct);
}

/** The innermost frame of a stack trace that is neither Node's, nor a library's, nor ours. */
export function userFrameOf(stack: string | undefined): SourceLocation | undefined {
  for (const frame of stack?.split('\n') ?? []) {
    const [, place, line] = FRAME.exec(frame) ?? [];
    const file = place?.startsWith('file:') ? fileURLToPath(place) : place;
    if (!file || !path.isAbsolute(file) || /[\\/]node_modules[\\/]/.test(file) || isInside(OWN_CODE, file)) continue;
    return { file: displayPath(file), line: Number(line) };
  }
  return undefined;
}
