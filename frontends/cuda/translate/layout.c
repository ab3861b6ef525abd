/* Where things are in memory. */
#include "frontends/cuda/translate/translation.h"

enum { SHARED_SPACE = 3 };

bool cuda_is_shared(LLVMValueRef pointer) {
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SHARED_SPACE;
}

LLVMTypeRef cuda_type_by_value(const translation *t, unsigned argument) {
    LLVMAttributeRef copied =
        LLVMGetEnumAttributeAtIndex(t->function, argument + 1, cuda_attribute("byval"));
    return copied ? LLVMGetTypeAttributeValue(copied) : NULL;
}

bool cuda_is_compound(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind;
}

unsigned cuda_member_count(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMVectorTypeKind: return LLVMGetVectorSize(type);
    case LLVMArrayTypeKind: return (unsigned)LLVMGetArrayLength2(type);
    default: return 0;
    }
}

member cuda_member(const translation *t, member whole, unsigned number) {
    if (LLVMGetTypeKind(whole.type) == LLVMStructTypeKind)
        return (member){LLVMStructGetTypeAtIndex(whole.type, number),
                        whole.offset + LLVMOffsetOfElement(t->layout, whole.type, number)};
    LLVMTypeRef element = LLVMGetElementType(whole.type);
    return (member){element, whole.offset + number * LLVMABISizeOfType(t->layout, element)};
}

term cuda_next_term(const translation *t, LLVMValueRef address, int number, LLVMTypeRef *type) {
    LLVMValueRef index = LLVMGetOperand(address, number);
    if (*type && LLVMGetTypeKind(*type) == LLVMStructTypeKind) {
        unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
        int64_t offset = (int64_t)LLVMOffsetOfElement(t->layout, *type, field);
        *type = LLVMStructGetTypeAtIndex(*type, field);
        return (term){NULL, offset};
    }
    *type = *type ? LLVMGetElementType(*type) : LLVMGetGEPSourceElementType(address);
    uint64_t size = LLVMABISizeOfType(t->layout, *type);
    return LLVMIsAConstantInt(index)
               ? (term){NULL, (int64_t)(size * (uint64_t)cuda_constant(address, number))}
               : (term){index, (int64_t)size};
}
