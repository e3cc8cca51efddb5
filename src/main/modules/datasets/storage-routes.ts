import { Hono, type Context } from 'hono';
import type { RecentProject } from '@core/contracts/types';
import { getRecentProject } from '../../project/recent';
import { clearCache, deleteProject, computeProjectSize } from '../../project/disk-usage';
import type { AppEnv } from '../../http/validation';

function getRequestedProject({ env, req }: Context<AppEnv>): RecentProject {
  return getRecentProject(env.policy.authorizeProject(req.param('project') ?? ''));
}

/** These routes do not open the project, so they also work on a corrupt one. */
export const storageRoutes = new Hono<AppEnv>()
  .get('/:project', async (c) => c.json(await computeProjectSize(getRequestedProject(c).directory)))
  .delete('/:project/cache', async (c) => {
    await clearCache(getRequestedProject(c).directory);
    return c.json({});
  })
  .delete('/:project', async (c) => {
    const { id, directory } = getRequestedProject(c);
    c.env.projectManager.release(id);
    await deleteProject(directory);
    return c.json({});
  });
