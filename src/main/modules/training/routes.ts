import { Hono } from 'hono';
import { z } from 'zod';
import { runConfigSchema } from '@core/training/run-config';
import { validateRequest, type ProjectEnv } from '../../http/validation';
import { startJob } from '../../http/start-job';
import { runNameSchema } from '../runs/routes';
import { trainAllModels } from './experiments';
import { trainRun } from './train';

export const trainingRoutes = new Hono<ProjectEnv>()
  .post(
    '/',
    validateRequest(
      'json',
      z.object({ runConfig: runConfigSchema, name: runNameSchema.optional() }),
    ),
    (c) => {
      const { name } = c.req.valid('json');
      const runConfig = c.env.policy.authorizeFeatures(c.req.valid('json').runConfig);
      const job = startJob(
        c,
        { title: 'Training', isResumable: true },
        async (project, compute, jobOptions) => ({
          runs: [await trainRun(project, compute, { runConfig, name }, jobOptions)],
        }),
      );
      return c.json(job);
    },
  )
  .post('/all', validateRequest('json', z.object({ runConfig: runConfigSchema })), (c) => {
    const runConfig = c.env.policy.authorizeFeatures(c.req.valid('json').runConfig);
    const job = startJob(
      c,
      { title: 'Trying all models', isResumable: true },
      (project, compute, jobOptions) => trainAllModels(project, compute, runConfig, jobOptions),
    );
    return c.json(job);
  });
