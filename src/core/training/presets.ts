import type { ItemTable } from '../data/item-table';
import type { RunConfigInput } from './run-config';

export interface Preset {
  name: string;
  title: string;
  summary: string;
  runConfig: RunConfigInput;
  /** The fields that the data must have. */
  requiredFields: string[];
}

const UNOCCLUDED_FILTER = 'view=1-7,14-20';
const AR_FIELDS = ['gender', 'number', 'person', 'view'];
const arGender: RunConfigInput = {
  label: 'gender',
  group: 'person',
  where: [UNOCCLUDED_FILTER],
  split: 'number=1-25',
  features: 'gray+project:dims=500+standardize',
  model: 'logistic:c=1e5',
};

export const presets: Preset[] = [
  {
    name: 'ar-gender',
    title: 'AR gender',
    summary: 'Gender from unoccluded faces: people 1–25 train, and the others test.',
    runConfig: arGender,
    requiredFields: AR_FIELDS,
  },
  {
    name: 'ar-gender-published',
    title: 'AR gender, as published',
    summary:
      'The same with the published code’s quirks: tests on 26–49 and divides by the variance.',
    runConfig: {
      ...arGender,
      where: [UNOCCLUDED_FILTER, 'number=1-49'],
      features: 'gray+project:dims=500+standardize:by=variance',
    },
    requiredFields: AR_FIELDS,
  },
];

export function isPresetApplicable(preset: Preset, items: ItemTable): boolean {
  return preset.requiredFields.every((field) => items.fields.has(field));
}
