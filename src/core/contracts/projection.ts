import type { Projection } from '../analysis/projection/projection';

export interface ProjectionView extends Omit<Projection, 'points'> {
  id: string;
}
