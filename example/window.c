/* window DEM: prints the slope of the cell in the middle. Build it with
 *   cc window.c $(pkg-config --cflags --libs clino) -o window */

#include <clino.h>
#include <stdio.h>

int main(int argc, char** argv) {
  clino_options* options = clino_options_new();
  clino_terrain* terrain = NULL;
  float slope = 0;
  const int failed = clino_set_option(options, "units", "percent") ||
                     clino_open(argc > 1 ? argv[1] : NULL, options, &terrain) ||
                     clino_read(terrain, "slope", clino_width(terrain) / 2,
                                clino_height(terrain) / 2, 1, 1, &slope, 1);
  if (failed) {
    (void)fprintf(stderr, "%s\n", clino_error_text());
  } else {
    printf("%.1f%%\n", slope);
  }
  clino_close(terrain);
  clino_options_free(options);
  return failed;
}
