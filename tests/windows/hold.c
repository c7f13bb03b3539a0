/* hold FILE SHARING: keeps the file open until standard input ends, as a GIS does with a layer.
 * SHARING is the sum of what others may still do: 1 read, 2 write, 4 delete. */

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int argc, char** argv) {
  if (argc != 3 || CreateFileA(argv[1], GENERIC_READ, atoi(argv[2]), NULL, OPEN_EXISTING, 0,
                               NULL) == INVALID_HANDLE_VALUE)
    return 1;
  puts("held");
  fflush(stdout);
  getchar();
  return 0;
}
