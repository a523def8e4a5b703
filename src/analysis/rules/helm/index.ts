import type { Rule } from '../rule';
import { helmValues } from './helm-values';

export const helmRules: Rule[] = [helmValues];
