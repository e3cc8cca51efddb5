// Labels items sequentially through the label service, and prints each acknowledgement.
// Arguments: the project directory, the index of the first edit, and the edit count.
import { writeSync } from 'node:fs';
import { toErrorResponse } from '@main/platform/error-response';
import { Project } from '@main/project/project';
import { applyEdit } from '@main/modules/labels/labels';

const [projectDirectory, firstIndex, editCount] = process.argv.slice(2);
const project = new Project(projectDirectory);
try {
  for (
    let editIndex = Number(firstIndex);
    editIndex < Number(firstIndex) + Number(editCount);
    editIndex++
  ) {
    const items = [editIndex % project.items.count];
    applyEdit(project, { kind: 'label', items, label: `class ${editIndex % 7}`, source: 'person' });
    writeSync(1, `${editIndex}\n`);
  }
} catch (error) {
  writeSync(2, toErrorResponse(error).message);
}
