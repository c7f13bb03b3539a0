/* clino's C interface. docs/c.md explains it.
 *
 * A function that returns int returns CLINO_OK or an error's code, and never throws. After an
 * error, the clino_error functions describe it until the same thread's next call. Text is UTF-8. */
#ifndef CLINO_H
#define CLINO_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C */

/* The tens give the kind of error, so code / 10 * 10 is CLINO_USAGE for any wrong usage. */
enum {
  CLINO_OK = 0,
  CLINO_INTERNAL = 1,
  CLINO_OUT_OF_MEMORY,
  CLINO_CANCELLED,
  CLINO_DEVICE,
  CLINO_CHECK_FAILED,

  CLINO_USAGE = 10,
  CLINO_UNKNOWN_OPTION,
  CLINO_BAD_VALUE,
  CLINO_CONFLICTING_OPTIONS,
  CLINO_NO_EFFECT,

  CLINO_INPUT = 20,
  CLINO_INPUT_CHANGED,
  CLINO_BAD_TILES,

  CLINO_OUTPUT = 30,
  CLINO_OUTPUT_EXISTS,
  CLINO_OUTPUT_IS_INPUT,
  CLINO_NO_SPACE
};

typedef struct clino_options clino_options;
typedef struct clino_terrain clino_terrain;

/* It is told the fraction done, on the calling thread, and cancels the job by returning 0. */
typedef int (*clino_progress)(double fraction, void* data);

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

const char* clino_version(void);

int clino_error_code(void);
const char* clino_error_text(void);   /* one sentence; empty after a success */
const char* clino_error_option(void); /* the option that is wrong or would help; may be empty */

/* Frees any JSON that a function has returned. */
void clino_free(char* json);

/* Options are those of the command, without their dashes, with their text as it is typed there. A
 * switch takes "true". They may be set in any order. Wherever options are taken, NULL means none.
 */
clino_options* clino_options_new(void); /* NULL if there is no memory */
void clino_options_free(clino_options* options);
int clino_set_option(clino_options* options, const char* name, const char* value);
int clino_set_progress(clino_options* options, clino_progress progress, void* data);

/* Runs a job as the command does, and sets *json, unless json is NULL, to what --json prints. The
 * product "stats" takes NULL for its output. */
int clino_run(const char* product, const char* input, const char* output,
              const clino_options* options, char** json);

/* Sets *equal to 1 or 0. Either of the last two may be NULL. */
int clino_compare(const char* a, const char* b, double tolerance, int* equal, char** json);

/* Opens anything that the command reads. Any number of threads may use one terrain at once. */
int clino_open(const char* input, const clino_options* options, clino_terrain** terrain);

/* The same for a GDALDatasetH of the GDAL that clino links, which must outlive the terrain. */
int clino_open_dataset(void* dataset, const clino_options* options, clino_terrain** terrain);
void clino_close(clino_terrain* terrain);

int64_t clino_width(const clino_terrain* terrain);
int64_t clino_height(const clino_terrain* terrain);
const char* clino_crs(
    const clino_terrain* terrain); /* WKT, valid until it is closed; may be empty */

/* GDAL's geotransform. Fails with CLINO_INPUT if the DEM does not say where it lies. */
int clino_transform(const clino_terrain* terrain, double transform[6]);

/* Computes a window of a product into `out`, row by row, with NaN for nodata. `capacity` is the
 * number of floats that `out` has room for. */
int clino_read(const clino_terrain* terrain, const char* product, int64_t column, int64_t row,
               int64_t width, int64_t height, float* out, int64_t capacity);

/* Statistics of the slope. `questions` may set classes, zones, percentiles and the like, on top of
 * the options that the terrain was opened with. "zones" may be a path, or GeoJSON text. */
int clino_stats(const clino_terrain* terrain, const clino_options* questions, char** json);

/* Sets *json to a list of what has had to be assumed so far. */
int clino_warnings(const clino_terrain* terrain, char** json);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
