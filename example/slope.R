# Rscript slope.R DEM, with GDAL_DRIVER_PATH set, after
#   PKG_CPPFLAGS=$(pkg-config --cflags clino) PKG_LIBS=$(pkg-config --libs clino) R CMD SHLIB for_r.c

library(terra)
dem <- commandArgs(trailingOnly = TRUE)[1]

# Through the GDAL driver, slope is a raster that is computed when it is read.
slope <- rast(paste0("CLINO:slope:", dem))
print(global(slope, "mean", na.rm = TRUE))

# Through the C interface, a window comes back as numbers.
dyn.load("for_r.so")
cells <- .C("read_window", dem, "slope", c(10L, 20L, 30L, 40L), cells = single(30 * 40), NAOK = TRUE)$cells
stopifnot(all(cells == values(slope, row = 21, nrows = 40, col = 11, ncols = 30)))

# terra's own Horn slope agrees, away from the edges and voids where it has none. In lat/lon, its
# distances are slightly different.
difference <- abs(slope - terrain(rast(dem), "slope"))
stopifnot(global(difference, "max", na.rm = TRUE) < if (is.lonlat(slope)) 0.2 else 0.001)
