import { upgradeObject } from '../../../flux/upgrade';
import type { ObjectId } from '../../../core/identity';
import { isEncrypted, type Manifest } from '../../../core/manifest';
import type { AdoptNote } from '../types';
import type { Adopted } from './model';

/** Takes objects into the program, at the newest API versions if that is wanted, and notes what that changes. */
export class Upgrades {
  readonly notes = { changes: [] as AdoptNote[], losses: [] as AdoptNote[] };

  constructor(
    private readonly isWanted: boolean,
    private readonly isTaken: (id: ObjectId) => boolean,
  ) {}

  adopt(written: Manifest, id: ObjectId, place?: Pick<AdoptNote, 'cluster' | 'layer'>): Adopted[] {
    if (!this.isWanted || isEncrypted(written.body)) return [{ written, id, waivers: new Map() }];
    const { objects, changes, losses } = upgradeObject(written, this.isTaken);
    this.notes.changes.push(...changes.map((message) => ({ ...place, object: id, message })));
    this.notes.losses.push(...losses.map((message) => ({ ...place, object: id, message })));
    return objects.map((object) => {
      const { group, kind, name } = object.id;
      const upgraded = { ...id, group, kind, ...(name !== written.id.name && { name }) };
      return { written: object, id: upgraded, waivers: new Map() };
    });
  }
}
