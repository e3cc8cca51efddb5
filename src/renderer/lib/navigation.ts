import { defineStore } from 'pinia';
import { computed } from 'vue';
import { useRoute, useRouter, type RouteLocationRaw } from 'vue-router';

/**
 * Typed access to the routes of app/router.ts. The route changes asynchronously, so await a
 * navigation before another that depends on it.
 */
export const useNavigation = defineStore('navigation', () => {
  const router = useRouter();
  const route = useRoute();

  const projectId = computed(() => (route.params.projectId as string | undefined) || null);
  const screenName = computed(() => (route.params.screenName as string | undefined) || null);
  const runId = computed(() => Number(route.query.run) || null);

  async function navigate(location: RouteLocationRaw): Promise<void> {
    // The import page redirects to an existing project, so Back must not return to it.
    await (route.name === 'import' ? router.replace(location) : router.push(location));
  }

  function showStart(): Promise<void> {
    return navigate({ name: 'start' });
  }

  function openDataset(path: string): Promise<void> {
    return navigate({ name: 'import', query: { path } });
  }

  /** Opens project `id` on `screen`, or on its last visited screen if `screen` is empty. */
  function openProject(id: string, screen: string = ''): Promise<void> {
    return navigate(createProjectLocation(id, screen, null));
  }

  /** Does nothing unless a project is open. A null `targetRunId` selects the newest. */
  async function showScreen(
    screen: string,
    targetRunId: number | null = runId.value,
  ): Promise<void> {
    if (projectId.value)
      await navigate(createProjectLocation(projectId.value, screen, targetRunId));
  }

  /** Like `showScreen`, but adds no history entry. */
  async function replaceScreen(screen: string, targetRunId: number | null): Promise<void> {
    if (projectId.value)
      await router.replace(createProjectLocation(projectId.value, screen, targetRunId));
  }

  function selectRun(selectedRunId: number): Promise<void> {
    return showScreen(screenName.value ?? '', selectedRunId);
  }

  /** Returns the value of the query parameter `name`, and removes it from the URL. */
  function consumeQueryParameter(name: string): string | null {
    const { [name]: value, ...query } = route.query;
    if (typeof value !== 'string') return null;
    void router.replace({ query });
    return value;
  }

  return {
    projectId,
    screenName,
    runId,
    showStart,
    openDataset,
    openProject,
    showScreen,
    replaceScreen,
    selectRun,
    consumeQueryParameter,
  };
});

function createProjectLocation(
  projectId: string,
  screenName: string,
  runId: number | null,
): RouteLocationRaw {
  return { name: 'project', params: { projectId, screenName }, query: runId ? { run: runId } : {} };
}
