// Linked with an operator's host code.
#include "host/run_tiling.h"

int main() { return emu::RunTiling(); }
