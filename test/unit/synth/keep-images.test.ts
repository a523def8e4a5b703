import * as fs from 'node:fs';
import { tempDir } from '../../support/files';
import { FILE, Fleet, type Source } from '../../support/fleet-app';
import { errorsOf } from '../../support/synth';

const WEB: Source = { apps: { web: {} } };
const bumped = () => new Fleet().synth(WEB).commit().bump('web', '1.9.3');

describe('a tag that Flux committed is kept', () => {
  const image = 'example.com/web';
  test.each<[string, Source, object]>([
    ['its policy is renamed', { apps: { web: { policy: 'stable' } } }, { stable: '1.9.3' }],
    ['its object is renamed too', { apps: { site: { image } } }, { site: '1.9.3' }],
    ['the field becomes a whole reference', { apps: { web: { whole: true } } }, { web: `${image}:1.9.3` }],
    ['the layer gets a file for each object', { ...WEB, files: 'per-object' }, { web: '1.9.3' }],
    ['another app takes its place, which starts anew', { apps: { blog: {} } }, { blog: '1.0.0' }],
  ])('when %s', (_, source, tags) => {
    expect(bumped().synth(source).tags).toEqual(tags);
  });

  test.each([[[FILE]], [['layers', 'clusters', '.fluxcdk.json']]])('when %j is deleted, even in a commit', (files) => {
    const fleet = bumped();
    const remove = () => files.forEach((file) => fs.rmSync(`${fleet.root}/${file}`, { recursive: true }));
    remove();
    expect(fleet.synth(WEB).tags).toEqual({ web: '1.9.3' });
    remove();
    expect(fleet.commit().commit().synth(WEB).tags).toEqual({ web: '1.9.3' });
  });

  test('when --overwrite puts back a marker that was taken out', () => {
    const fleet = bumped().edit(/ # \{.*/, '');
    expect(errorsOf(fleet.commit().app(WEB))).toMatchObject([{ rule: 'hand-edit' }]);
    expect(fleet.synth(WEB, { overwrite: true }).tags).toEqual({ web: '1.9.3' });
  });
});

test('a shallow clone that cannot show the tag of a deleted file is refused', () => {
  const origin = bumped();
  origin.git('rm', FILE);
  const clone = tempDir();
  origin.commit().git('clone', '--depth=1', `file://${origin.root}`, clone);
  expect(errorsOf(new Fleet(clone).app(WEB))).toMatchObject([{ rule: 'image-reset' }]);
});

test('a policy for another image is refused until the value is settled', () => {
  const fleet = bumped();
  const other = { apps: { web: { policy: 'other', image: 'example.com/other' } } };
  expect(errorsOf(fleet.app(other))).toMatchObject([{ rule: 'image-reset', field: 'spec.values.tag' }]);
  expect(fleet.edit('1.9.3', '1.0.0').synth(other).tags).toEqual({ other: '1.0.0' });
});

describe('one synth finishes', () => {
  const apps = (...names: string[]): Source => ({ apps: Object.fromEntries(names.map((name) => [name, {}])) });
  const ALL = apps('blog', 'cart', 'docs', 'shop');
  const TAGS = { blog: '1.10.0', cart: '1.9.0', docs: '1.0.0', shop: '1.2.0' };
  let template: Fleet;

  // Main rolls shop back, and both sides move blog on.
  beforeAll(() => {
    template = new Fleet().synth(apps('blog', 'shop')).commit().bump('shop', '1.5.0').checkout('-b', 'topic');
    template
      .synth(apps('blog', 'docs', 'shop'))
      .bump('blog', '1.10.0')
      .checkout('main');
    template
      .synth(apps('blog', 'cart', 'shop'))
      .bump('cart', '1.9.0')
      .bump('blog', '1.9.0')
      .bump('shop', '1.2.0');
  });
  const stopped = (...command: string[]) => {
    const root = tempDir();
    fs.cpSync(template.root, root, { recursive: true });
    const fleet = new Fleet(root);
    fleet.git('status');
    expect(fleet.git(...command)).toBe(1);
    return fleet;
  };

  test.each([
    'merge topic',
    '-c merge.conflictStyle=diff3 merge topic',
    '-c merge.conflictStyle=zdiff3 merge --squash topic',
    'rebase main topic',
    'cherry-pick topic',
  ])('git %s', (command) => {
    const fleet = stopped(...command.split(' '));
    expect(fleet.synth(ALL).tags).toEqual(TAGS);
    fleet.synth(ALL, { mode: 'check' }).commit().synth(ALL, { mode: 'check' });
  });

  test.each(['--ours', '--theirs'])('a merge in which %s was taken, also once that is committed', (side) => {
    const [open, closed] = [0, 1].map(() => stopped('merge', 'topic').checkout(side, '.'));
    open!.git('add', '--all');
    expect([open!.synth(ALL).tags, closed!.commit().synth(ALL).tags]).toEqual([TAGS, TAGS]);
  });

  test('markers that git knows nothing of', () => {
    const fleet = stopped('-c', 'merge.conflictStyle=diff3', 'merge', 'topic');
    fs.rmSync(`${fleet.root}/.git`, { recursive: true });
    expect(fleet.synth(ALL).tags).toEqual(TAGS);
  });

  test('a stash that is popped on newer tags', () => {
    const fleet = new Fleet().synth(WEB).commit();
    const renamed = { apps: { web: { policy: 'stable' } } };
    fleet.synth(renamed).git('stash');
    expect(fleet.bump('web', '1.4.0').git('stash', 'pop')).toBe(1);
    expect(fleet.checkout('--theirs', FILE).synth(renamed).tags).toEqual({ stable: '1.4.0' });
  });

  test('a merge in which one side went over to another image', () => {
    const other = { apps: { web: { policy: 'other', image: 'example.com/other' } } };
    const fleet = new Fleet().synth(WEB).commit().checkout('-b', 'topic').synth(other).commit().checkout('main');
    expect(fleet.bump('web', '1.4.0').git('merge', 'topic')).toBe(1);
    expect(fleet.synth(other).tags).toEqual({ other: '1.0.0' });
  });

  test('a merge in which one side gave up the file that Flux changed', () => {
    const split: Source = { ...WEB, files: 'per-object' };
    const fleet = new Fleet().synth(WEB).commit().checkout('-b', 'topic').synth(split).commit().checkout('main');
    expect(fleet.bump('web', '1.4.0').git('merge', 'topic')).toBe(1);
    expect(fleet.synth(split).tags).toEqual({ web: '1.4.0' });
  });

  test.each([
    [{ policy: { numerical: {} }, filterTags: { pattern: '^\\w+-(?P<n>\\d+)$', extract: '$n' } }, 'f-9', 'a-10'],
    [{ policy: { alphabetical: { order: 'desc' } } }, 'b', 'a'],
    [{}, '1.2.0-rc.10', '1.2.0'],
    [{}, 'fe12', 'ab34'],
  ])("with the tag that the policy %j prefers, or else Flux's later one", (spec, older, newer) => {
    const source = { apps: { web: { spec } } };
    const fleet = new Fleet().synth(source).commit().checkout('-b', 'topic');
    fleet.bump('web', newer, `--date=${older === 'fe12' ? 2022 : 2020}-01-01T00:00`).checkout('main');
    expect(fleet.bump('web', older, '--date=2021-01-01T00:00').git('merge', 'topic')).toBe(1);
    expect(fleet.synth(source).tags).toEqual({ web: newer });
  });
});
