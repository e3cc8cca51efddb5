import '@fontsource-variable/inter';
import '../ui/styles/tokens.css';
import '../ui/styles/base.css';
import { createPinia } from 'pinia';
import { createApp } from 'vue';
import { z } from 'zod';
import App from './App.vue';
import { createAppRouter } from './router';

// The content security policy forbids the `eval` that Zod's compiler needs.
z.config({ jitless: true });

const router = createAppRouter();
const app = createApp(App).use(createPinia()).use(router);
void router.isReady().then(() => app.mount('#app'));
