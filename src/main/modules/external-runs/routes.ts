import { Hono } from 'hono';
import { evaluateModel, modelRequestSchema, previewModel } from './external-model';
import {
  authorizeScoresRequest,
  importScores,
  readScores,
  scoresRequestSchema,
} from './external-scores';
import { validateRequest, type ProjectEnv } from '../../http/validation';
import { startJob } from '../../http/start-job';

export const scoreRoutes = new Hono<ProjectEnv>()
  .post('/preview', validateRequest('json', scoresRequestSchema), async (c) => {
    const request = authorizeScoresRequest(c.env.policy, c.req.valid('json'));
    return c.json(
      await readScores(c.var.project, c.env.projectManager.queues.interactive, request, {}),
    );
  })
  .post('/model/preview', validateRequest('json', modelRequestSchema), async (c) => {
    const request = authorizeScoresRequest(c.env.policy, c.req.valid('json'));
    return c.json(
      await previewModel(c.var.project, c.env.projectManager.queues.interactive, request),
    );
  })
  .post('/model', validateRequest('json', modelRequestSchema), (c) => {
    const request = authorizeScoresRequest(c.env.policy, c.req.valid('json'));
    const job = startJob(
      c,
      { title: 'Evaluating the model', isResumable: true },
      async (project, compute, jobOptions) => ({
        runs: [(await evaluateModel(project, compute, request, jobOptions)).id],
      }),
    );
    return c.json(job);
  })
  .post('/', validateRequest('json', scoresRequestSchema), (c) => {
    const request = authorizeScoresRequest(c.env.policy, c.req.valid('json'));
    const job = startJob(
      c,
      { title: 'Importing scores', isResumable: true },
      async (project, compute, jobOptions) => ({
        runs: [(await importScores(project, compute, request, jobOptions)).id],
      }),
    );
    return c.json(job);
  });
