// Every product. To add one, write its file after the pattern of tpi.hpp, and name it here: the
// kernels, the check, the command line and Python all read this list.

#include "kernels/products/aspect.hpp"
#include "kernels/products/curvature.hpp"
#include "kernels/products/facing.hpp"
#include "kernels/products/hillshade.hpp"
#include "kernels/products/roughness.hpp"
#include "kernels/products/slope.hpp"
#include "kernels/products/tpi.hpp"
#include "kernels/products/tri.hpp"

using Products =
    ProductList<Slope, Aspect, Hillshade, Curvature, Tri, Tpi, Roughness, Northness, Eastness>;

#include "kernels/products/landforms.hpp"
#include "kernels/products/openness.hpp"
#include "kernels/products/sky_view.hpp"
#include "kernels/products/sun.hpp"

using RayProducts = ProductList<SkyView, Openness, Landforms, Shadow, SunHours>;

#include "kernels/products/gdaldem.hpp"
