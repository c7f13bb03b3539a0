/* A program that uses the DLL. It has no manifest, so its own code page is not UTF-8. It turns
 * высоты.tif into three files, on a thread that then ends, and prints each status. */

#include <clino.h>
#include <stdio.h>
#include <windows.h>

static DWORD WINAPI work(void* options) {
  const char* outputs[] = {"坡度.tif", "坡度.asc", "坡度.gpkg", "坡度.tif"};
  for (int k = 0; k < 4; ++k) {
    const int status = clino_run("slope", "высоты.tif", outputs[k], k == 0 ? options : NULL, NULL);
    printf("%s\n", status == CLINO_OK ? "done" : clino_error_text());
  }
  return 0;
}

int main(void) {
  clino_options* options = clino_options_new();
  if (clino_set_option(options, "preview", "χάρτης.png") != CLINO_OK) return 1;
  WaitForSingleObject(CreateThread(NULL, 0, work, options, 0, NULL), INFINITE);
  clino_options_free(options);
  return 0;
}
