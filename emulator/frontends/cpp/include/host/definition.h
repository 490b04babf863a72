// An operator's definition, and the registration of its tiling function. operators/definition.py keeps what is said.
#pragma once
#include "host/context.h"
#include "host/tiling_data.h"

// A setting that means nothing to the emulator. `Self` is the class that has it.
#define EMU_IGNORED(Name)                                                                                \
    template <class... A> Self& Name(const A&...) { return *this; }                                      \
    template <class T, class... A> Self& Name(std::initializer_list<T>, std::initializer_list<int> = {}) \
    {                                                                                                    \
        return *this;                                                                                    \
    }

namespace gert {
enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

struct OpImplRegisterV2 {
    using Self = OpImplRegisterV2;
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    TilingKernelFunc tiling = nullptr;
    ge::graphStatus (*parse)(TilingParseContext*) = nullptr;
    void* (*newCompileInfo)() = nullptr;

    static Self& Of(const std::string& type)
    {
        static std::map<std::string, Self> all;
        return all[type];
    }
    Self& Tiling(TilingKernelFunc function, size_t = 0) { return tiling = function, *this; }
    template <class T> Self& TilingParse(ge::graphStatus (*function)(TilingParseContext*))
    {
        newCompileInfo = []() -> void* { return new T(); };
        return parse = function, *this;
    }
    EMU_IGNORED(InferShape)
    EMU_IGNORED(InferShapeRange)
    EMU_IGNORED(InferDataType)
    EMU_IGNORED(InputsDataDependency)
    EMU_IGNORED(TilingInputsDataDependency)
    EMU_IGNORED(OutputShapeDependOnCompute)
    EMU_IGNORED(HostInputs)
    EMU_IGNORED(GenSimplifiedKey)
};
}  // namespace gert

#define IMPL_OP(type) static auto& EMU_JOIN(emuImpl, __COUNTER__) = gert::OpImplRegisterV2::Of(#type)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
#define DEVICE_IMPL_OP_OPTILING IMPL_OP
#define OP_ADD(Type, ...) static Type emuDefinition##Type(#Type)

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

// A part of a definition, as a dictionary in Python.
struct Part {
    emu::Object self;
    Part() : self{emu::Make("operator.part")} {}
    Part(const Part& owner, const char* kind, const char* name) : self{emu::Make(".child", {owner.self, kind, name})} {}
    void Set(const char* key, emu::Arg value) { emu::Call(".set", {self, key, value}); }
    template <class T> void SetAll(const char* key, const std::vector<T>& values)
    {
        const std::vector<std::conditional_t<std::is_floating_point_v<T>, double, int64_t>> all(values.begin(),
                                                                                                values.end());
        Set(key, emu::List(all.data(), all.size()));
    }
};

struct OpParamDef : Part {
    using Self = OpParamDef;
    using Part::Part;
    Self& ParamType(Option option) { return Set("option", int(option)), *this; }
    Self& DataType(const std::vector<ge::DataType>& types) { return SetAll("types", types), *this; }
    Self& DataTypeList(const std::vector<ge::DataType>& types) { return Set("any_of", true), DataType(types); }
    Self& Format(const std::vector<ge::Format>& formats) { return SetAll("formats", formats), *this; }
    Self& FormatList(const std::vector<ge::Format>&) { return *this; }
    Self& Follow(const char* input, FollowType what = FollowType::ALL)
    {
        if (what == FollowType::ALL || what == FollowType::DTYPE) Set("follows", input);
        return *this;
    }
    Self& OutputShapeDependOnCompute() { return Set("reports_shape", true), *this; }
    // The runtime fills the output with this before the kernel starts.
    Self& InitValue(uint64_t bits) { return Set("initial", bits), *this; }
    EMU_IGNORED(UnknownShapeFormat)
    EMU_IGNORED(DataTypeForBinQuery)
    EMU_IGNORED(FormatForBinQuery)
    EMU_IGNORED(ValueDepend)
    EMU_IGNORED(AutoContiguous)
    EMU_IGNORED(IgnoreContiguous)
    EMU_IGNORED(Scalar)
    EMU_IGNORED(ScalarList)
    EMU_IGNORED(To)
    EMU_IGNORED(Version)
    EMU_IGNORED(Comment)
};

struct OpAttrDef : Part {
    using Self = OpAttrDef;
    using Part::Part;
    Self& AttrType(Option option) { return Set("option", int(option)), *this; }
#define EMU_ATTRIBUTE(Name, kind, Type, setter)       \
    Self& Name() { return Set("kind", kind), *this; } \
    Self& Name(Type value) { return setter("default", value), Name(); }
    EMU_ATTRIBUTE(Bool, "bool", bool, Set)
    EMU_ATTRIBUTE(Int, "int", int64_t, Set)
    EMU_ATTRIBUTE(Float, "float", float, Set)
    EMU_ATTRIBUTE(String, "string", const char*, Set)
    EMU_ATTRIBUTE(ListBool, "list_bool", std::vector<bool>, SetAll)
    EMU_ATTRIBUTE(ListInt, "list_int", std::vector<int64_t>, SetAll)
    EMU_ATTRIBUTE(ListFloat, "list_float", std::vector<float>, SetAll)
    Self& ListListInt(const std::vector<std::vector<int64_t>>& = {}) { return Set("kind", "list_list_int"), *this; }
    EMU_IGNORED(Version)
    EMU_IGNORED(Comment)
};

// It may give inputs and outputs other types on one chip.
struct OpAICoreConfig : Part {
    using Self = OpAICoreConfig;
    OpAICoreConfig(const char* = nullptr) {}
    OpParamDef& Input(const char* name) { return *new OpParamDef(*this, "inputs", name); }
    OpParamDef& Output(const char* name) { return *new OpParamDef(*this, "outputs", name); }
    Self& ExtendCfgInfo(const char* key, const char* value) { return Set(key, value), *this; }
    EMU_IGNORED(DynamicCompileStaticFlag)
    EMU_IGNORED(DynamicFormatFlag)
    EMU_IGNORED(DynamicRankSupportFlag)
    EMU_IGNORED(DynamicShapeSupportFlag)
    EMU_IGNORED(NeedCheckSupportFlag)
    EMU_IGNORED(PrecisionReduceFlag)
};

struct OpAICoreDef {
    using Self = OpAICoreDef;
    std::string type;
    Self& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function)
    {
        return gert::OpImplRegisterV2::Of(type).Tiling(function), *this;
    }
    Self& AddConfig(const char* chip, const OpAICoreConfig& config = {})
    {
        return emu::Call("operator.add_config", {type.c_str(), chip, config.self}), *this;
    }
    EMU_IGNORED(SetCheckSupport)
    EMU_IGNORED(SetOpSelectFormat)
    EMU_IGNORED(LaunchWithZeroEleOutputTensors)
};

struct OpMC2Def {
    using Self = OpMC2Def;
    EMU_IGNORED(HcclGroup)
    EMU_IGNORED(HcclServerType)
};

class OpDef : public OpAICoreConfig {
public:
    using Self = OpDef;
    explicit OpDef(const char* type) : core{type} { emu::Call("operator.define", {type, self}); }
    OpAttrDef& Attr(const char* name) { return *new OpAttrDef(*this, "attrs", name); }
    OpAICoreDef& AICore() { return core; }
    OpMC2Def& MC2() { return mc2; }
    EMU_IGNORED(SetInferShape)
    EMU_IGNORED(SetInferShapeRange)
    EMU_IGNORED(SetInferDataType)
    EMU_IGNORED(EnableFallBack)
    EMU_IGNORED(FormatMatchMode)
    EMU_IGNORED(Comment)

private:
    OpAICoreDef core;
    OpMC2Def mc2;
};
}  // namespace ops
