#include "../op_kernel/sum_list_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
struct CompileInfo {
    uint32_t systemBytes;
};

static ge::graphStatus Parse(gert::TilingParseContext* context)
{
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->GetCompiledInfo<CompileInfo>()->systemBytes = platform.GetLibApiWorkSpaceSize();
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context)
{
    auto* tiling = context->GetTilingData<SumListTiling>();
    const auto* weights = context->GetAttrs()->GetListFloat(0);
    tiling->count = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    OP_CHECK_IF(weights->GetSize() != tiling->count, OP_LOGE(context, "%d weights are needed", tiling->count),
                return ge::GRAPH_FAILED);
    std::copy_n(weights->GetData(), tiling->count, tiling->terms.weights);
    tiling->terms.offset = *context->GetRequiredInputTensor(2)->GetData<int64_t>();

    const uint64_t type = context->GetDynamicInputDesc(0, 0)->GetDataType();
    const uint64_t length = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
    ASCENDC_TPL_SEL_PARAM(context, type, length, context->GetOptionalInputShape(1) != nullptr);
    const bool forgets = std::string(context->GetAttrs()->GetStr(1)) == "forget the system's part";
    context->GetWorkspaceSizes(1)[0] = (forgets ? 0 : context->GetCompileInfo<CompileInfo>()->systemBytes) + 4 * length;
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(SumList).Tiling(Tile).TilingParse<CompileInfo>(Parse).TilingInputsDataDependency({2});
}  // namespace optiling

namespace ops {
class SumList : public OpDef {
public:
    explicit SumList(const char* name) : OpDef(name)
    {
        Input("items").ParamType(DYNAMIC).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Input("bias").ParamType(OPTIONAL).Follow("items");
        Input("offset").ParamType(REQUIRED).DataTypeList({ge::DT_INT64}).ValueDepend(REQUIRED);
        Output("total").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Attr("weights").AttrType(REQUIRED).ListFloat();
        Attr("workspace").AttrType(OPTIONAL).String("whole");
        AICore().AddConfig("ascend910b");
    }
};

OP_ADD(SumList);
}  // namespace ops
