<PAMDataset>
  <PAMRasterBand band="1">
    <Description>slope class</Description>
    <CategoryNames>
      <Category></Category>
      <Category>0 to 0.001 degrees</Category>
      <Category>0.001 degrees and over</Category>
    </CategoryNames>
  </PAMRasterBand>
</PAMDataset>
