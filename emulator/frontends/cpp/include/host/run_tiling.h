// Calls the tiling function that Python asks for. By now, the definitions have been made.
#pragma once
#include "host/definition.h"

namespace emu {
inline int RunTiling()
{
    const auto* type = static_cast<const char*>(Kept(Ask("operator.to_tile")));
    if (!type) return 0;
    const auto& functions = gert::OpImplRegisterV2::Of(type);
    if (!functions.tiling) return 0;
    gert::TilingParseContext parsing(type);
    ge::graphStatus status = ge::GRAPH_SUCCESS;
    if (functions.parse) parsing.compileInfo = functions.newCompileInfo(), status = functions.parse(&parsing);
    gert::TilingContext context(type, parsing.compileInfo);
    if (status == ge::GRAPH_SUCCESS) status = functions.tiling(&context);
    const gert::TilingData& data = *context.GetRawTilingData();
    const size_t count = context.GetWorkspaceNum();
    Call("operator.tiled", {status, context.GetBlockDim(), context.GetTilingKey(),
                            Bytes(data.GetData(), std::min(data.GetDataSize(), data.GetCapacity())),
                            List(context.GetWorkspaceSizes(count), count)});
    return 0;
}
}  // namespace emu
