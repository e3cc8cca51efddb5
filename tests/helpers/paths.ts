import { allowAllPolicy } from '@main/platform/path-policy';

export const toReadablePath = (path: string) => allowAllPolicy.authorizeRead(path);
export const toWritablePath = (path: string) => allowAllPolicy.authorizeWrite(path);
export const toAuthorizedFeatures = (features: string) =>
  allowAllPolicy.authorizeFeatures({ features }).features;
