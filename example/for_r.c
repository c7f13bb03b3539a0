/* R's .C() passes every argument by pointer, so a function needs a shim such as this one. */

#include <R.h>
#include <clino.h>

void read_window(char** dem, char** product, const int* window, float* cells) {
  clino_terrain* terrain = NULL;
  const int failed = clino_open(*dem, NULL, &terrain) ||
                     clino_read(terrain, *product, window[0], window[1], window[2], window[3],
                                cells, (int64_t)window[2] * window[3]);
  char text[1024];
  (void)snprintf(text, sizeof text, "%s", clino_error_text());
  clino_close(terrain);
  if (failed) Rf_error("%s", text);
}
