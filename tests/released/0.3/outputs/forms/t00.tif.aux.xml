<PAMDataset>
  <PAMRasterBand band="1">
    <Description>landforms</Description>
    <CategoryNames>
      <Category></Category>
      <Category>flat</Category>
      <Category>peak</Category>
      <Category>ridge</Category>
      <Category>shoulder</Category>
      <Category>spur</Category>
      <Category>slope</Category>
      <Category>hollow</Category>
      <Category>footslope</Category>
      <Category>valley</Category>
      <Category>pit</Category>
    </CategoryNames>
  </PAMRasterBand>
</PAMDataset>
