import { createRouter, createWebHashHistory, type Router } from 'vue-router';
import ImportPage from '../pages/ImportPage.vue';
import StartPage from '../pages/StartPage.vue';
import ProjectShell from './shell/ProjectShell.vue';

/**
 * The URLs are `#/`, `#/open?path=PATH` and `#/project/ID/SCREEN?run=N`; the desktop window and
 * `offdiag serve` link to them. `SCREENS` lists the values of SCREEN.
 */
export function createAppRouter(): Router {
  return createRouter({
    history: createWebHashHistory(),
    routes: [
      { name: 'start', path: '/', component: StartPage },
      {
        name: 'import',
        path: '/open',
        component: ImportPage,
        props: ({ query }) => ({ path: String(query.path) }),
        beforeEnter: ({ query }) => (query.path ? true : { name: 'start' }),
      },
      { name: 'project', path: '/project/:projectId/:screenName?', component: ProjectShell },
      { path: '/:unknown(.*)', redirect: '/' },
    ],
  });
}
