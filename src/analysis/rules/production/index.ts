import type { Rule } from '../rule';
import { collapsedDollar } from './collapsed-dollar';
import { imageMarker } from './image-marker';
import { plainSecret } from './plain-secret';
import { sopsMetadata } from './sops-metadata';
import { substitutedSecret } from './substituted-secret';
import { substitutionSyntax } from './substitution-syntax';
import { undecryptedSecret } from './undecrypted-secret';
import { undefinedVariable } from './undefined-variable';
import { unsafeYaml } from './unsafe-yaml';
import { variableName } from './variable-name';
import { variableValue } from './variable-value';

/** The rules on variables, secrets and image automation. */
export const productionRules: Rule[] = [
  undefinedVariable,
  substitutionSyntax,
  variableName,
  variableValue,
  collapsedDollar,
  undecryptedSecret,
  sopsMetadata,
  substitutedSecret,
  plainSecret,
  imageMarker,
  unsafeYaml,
];
