<script setup lang="ts">
import { formatCount } from '@core/util/text';
import type { ImportPreview } from '@core/contracts/types';
import SampleTable from '../../ui/SampleTable.vue';
import { hasTinyImages } from '../../lib/format';

defineProps<{ preview: ImportPreview }>();
</script>

<template>
  <div class="pane grow" role="region" aria-label="Preview" tabindex="0">
    <ul v-if="preview.mediaType === 'images'" class="samples">
      <li v-for="{ id, label, image } in preview.samples" :key="id">
        <img v-if="image" :src="image" alt="" :class="{ pixelated: hasTinyImages(preview) }" />
        <p class="truncate">{{ label ?? 'unlabeled' }}</p>
        <p class="truncate hint" :title="id">{{ id }}</p>
      </li>
    </ul>
    <SampleTable
      v-else
      label="Sample rows"
      :column-names="preview.samples[0]?.cells?.map(({ name }) => name) ?? []"
      :rows="preview.samples.map(({ cells }) => cells?.map(({ value }) => value) ?? [])"
      :highlighted-column="preview.labelField"
    />
    <table v-if="preview.mediaType === 'images' && preview.fields.length > 0" class="table">
      <thead>
        <tr>
          <th>Field</th>
          <th class="number">Values</th>
          <th>Examples</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ name, distinctCount, values } in preview.fields" :key="name">
          <td>{{ name }}</td>
          <td class="number">{{ formatCount(distinctCount) }}</td>
          <td class="muted truncate examples">
            {{
              values
                .slice(0, 12)
                .map((value) => value.name)
                .join(', ')
            }}
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.samples {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(112px, 1fr));
  gap: 14px 10px;
}

img {
  display: block;
  width: 100%;
  margin-bottom: 4px;
  border-radius: var(--radius);
  background: var(--surface-sunken);
  aspect-ratio: 1;
  object-fit: contain;
}

.pane {
  overflow: auto;
}

.examples {
  width: 70%;
  max-width: 0;
}
</style>
